package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/train"
)

func compareCommand() *cobra.Command {
	var c vvlib.Comparison
	var format string
	cmd := &cobra.Command{
		Use:   "compare TABLE --target COL[,COL]",
		Short: "Cross-validate methods on a table",
		Args:  arguments("a table"),
	}
	read := fitFlags(cmd, &c.Options)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := (report.Document{}).Render(io.Discard, format); err != nil { // Refuse a wrong format before the work.
			return err
		}
		t, err := read(args[0])
		if err != nil {
			return err
		}
		status := newStatus(cmd)
		c.Progress = func(p train.Progress) { status.show("%d of %d fits", p.Step, p.Steps) }
		folds, err := vvlib.Compare(cmd.Context(), t, c)
		status.clear()
		if err != nil {
			return err
		}
		return report.ForComparison(t.Source, folds).Render(cmd.OutOrStdout(), format)
	}
	usualMethods := []string{vvlib.DefaultMethod, "normal", "student", "beta-nll", "faithful"}
	cmd.Flags().StringSliceVar(&c.Methods, "methods", usualMethods, "methods to compare")
	cmd.Flags().StringSliceVar(&c.Kinds, "kind", nil, "where each target lives, for the ensemble, as in vv fit")
	cmd.Flags().IntVar(&c.Folds, "folds", 5, "number of folds")
	cmd.Flags().StringVar(&format, "format", "md", "md, html, tex or csv")
	return cmd
}
