package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/study"
)

func benchCommand() *cobra.Command {
	var benchmark study.Benchmark
	var seconds float64
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench [NAME...]",
		Short: "Time a training step of the named methods (default standard and vbem-star)",
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{"standard", "vbem-star"}
			}
			benchmark.Duration = time.Duration(seconds * float64(time.Second))
			status := newStatus(cmd)
			defer status.clear()
			for _, name := range names {
				status.show("timing %s", name)
				r, err := benchmark.Step(cmd.Context(), name)
				if err != nil {
					return err
				}
				status.clear()
				if asJSON {
					err = json.NewEncoder(cmd.OutOrStdout()).Encode(r)
				} else {
					_, err = fmt.Fprintln(cmd.OutOrStdout(), r)
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&asJSON, "json", false, "write one JSON object a line")
	flags.IntVar(&benchmark.Features, "features", 13, "number of inputs")
	flags.IntVar(&benchmark.Targets, "targets", 1, "number of targets")
	flags.IntVar(&benchmark.Codes, "samples", 20, "codes drawn for each image of a VAE")
	flags.IntVar(&benchmark.Latent, "latent", 0, "latent variables of a model of the VGP study (default its own)")
	flags.Float64Var(&seconds, "seconds", 5, "time to measure for")
	flags.BoolVar(&benchmark.AlwaysDraw, "always-draw", false, "use the paper's 20 draws in place of quadrature")
	return cmd
}
