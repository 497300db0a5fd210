package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/report"
)

func checkCommand() *cobra.Command {
	var asJSON, strict bool
	var page string
	cmd := &cobra.Command{
		Use:   "check MODEL TABLE",
		Short: "Judge a model on rows whose targets are known, or find drift in rows without them",
		Args:  arguments("a model", "a table"),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if page != "" {
			if err := checkOutput(page, args...); err != nil {
				return err
			}
		}
		model, t, err := modelAndTable(cmd, args)
		if err != nil {
			return err
		}
		judgement, err := model.Judge(cmd.Context(), t)
		if err != nil {
			return err
		}
		for _, s := range judgement.Surprises {
			newStatus(cmd).surprised(s)
		}
		if asJSON || page != "" {
			if err := judgement.Diagnose(cmd.Context()); err != nil {
				return err
			}
		}
		if page != "" {
			if err := report.ForJudgement(model, judgement).SaveFile(page, "html"); err != nil {
				return err
			}
		}
		if err := writeResult(cmd, judgement, asJSON); err != nil {
			return err
		}
		if strict && judgement.Verdict() == check.Fail {
			return errors.New("the check failed. " + judgement.Summary())
		}
		return nil
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object")
	cmd.Flags().StringVar(&page, "html", "", "also write a page with calibration plots and drivers to this `file`")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with status 1 if the verdict is fail")
	tableFlags(cmd)
	return cmd
}
