package main

import (
	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/report"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	var page string
	cmd := &cobra.Command{
		Use:   "check MODEL TABLE",
		Short: "Score a model on rows whose targets are known",
		Args:  arguments("a model", "a table"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if page != "" {
				if err := checkOutput(page, args...); err != nil {
					return err
				}
			}
			model, t, err := modelAndTable(cmd, args)
			if err != nil {
				return err
			}
			scores, err := model.Check(t)
			if err != nil {
				return err
			}
			surprises, err := model.Surprises(t)
			if err != nil {
				return err
			}
			for _, s := range surprises {
				newStatus(cmd).note("note: %s", s)
			}
			if page != "" {
				document, err := report.ForTable(model, t, scores)
				if err != nil {
					return err
				}
				if err := document.WriteFile(page, report.HTML); err != nil {
					return err
				}
			}
			return writeResult(cmd, scores, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object")
	cmd.Flags().StringVar(&page, "html", "", "also write a page with calibration plots and drivers to this `file`")
	return cmd
}
