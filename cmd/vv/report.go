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
			results, err := readResults(newStatus(cmd), folders)
			if err != nil {
				return err
			}
			document := report.ForCollection(results)
			if out != "" {
				return document.SaveFolder(out)
			}
			if format != "html" {
				// Their links would lead to files that were never written.
				document.Blocks = slices.DeleteFunc(document.Blocks, func(b report.Block) bool { return b.Figure != nil })
			}
			return document.Render(cmd.OutOrStdout(), format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "md", "md, html, tex or csv, to standard output; only html has figures")
	cmd.Flags().StringVar(&out, "out", "", "write every format, with figures, to this `folder` instead")
	cmd.MarkFlagsMutuallyExclusive("format", "out")
	return cmd
}

// readResults merges the folders' results, and notes the trials that they lack.
func readResults(status *status, folders []string) (study.Collection, error) {
	var results study.Collection
	for _, folder := range folders {
		if _, err := os.Stat(folder); err != nil {
			return nil, err
		}
		if err := results.Read(os.DirFS(folder), folder); err != nil {
			return nil, err
		}
	}
	for _, r := range results {
		if _, missing := r.Gaps(); missing != "" {
			status.note("%s study, %s protocol: %d trials are missing: %s", r.Study.Name, r.Protocol, len(r.Missing()), missing)
		}
	}
	return results, nil
}
