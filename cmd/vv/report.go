package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/study"
)

func reportCommand() *cobra.Command {
	var format, out string
	cmd := &cobra.Command{
		Use:   "report DIR...",
		Short: "Merge the results of vv reproduce into the paper's tables and figures",
		RunE: func(cmd *cobra.Command, folders []string) error {
			if len(folders) == 0 {
				return errors.New("report takes one or more folders of results; usage: " + cmd.UseLine())
			}
			var results study.Collection
			for _, folder := range folders {
				if _, err := os.Stat(folder); err != nil {
					return err
				}
				if err := results.Read(os.DirFS(folder), folder); err != nil {
					return err
				}
			}
			status := newStatus(cmd)
			for _, r := range results {
				if missing := r.Missing(); len(missing) > 0 {
					status.note("%s study, %s protocol: %d trials are missing: %s", r.Study.Name, r.Protocol, len(missing), report.DescribeTrials(missing))
				}
			}
			if out != "" {
				return report.WriteAll(out, results)
			}
			document := report.ForCollection(results)
			if report.Format(format) != report.HTML {
				// Their links would lead to files that were never written.
				document.Blocks = slices.DeleteFunc(document.Blocks, func(b report.Block) bool { return b.Figure != nil })
			}
			return document.Write(cmd.OutOrStdout(), report.Format(format))
		},
	}
	cmd.Flags().StringVar(&format, "format", string(report.Markdown), "md, html, tex or csv, to standard output; only html has figures")
	cmd.Flags().StringVar(&out, "out", "", "write every format, with figures, to this `folder` instead")
	cmd.MarkFlagsMutuallyExclusive("format", "out")
	return cmd
}
