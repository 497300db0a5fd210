package main

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/bench"
)

func benchCommand() *cobra.Command {
	var options bench.Options
	var seconds float64
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "bench [NAME...]",
		Short: "Time a training step of the named methods (default standard and vbem-star)",
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = []string{"standard", "vbem-star"}
			}
			options.Duration = time.Duration(seconds * float64(time.Second))
			status := newStatus(cmd)
			defer status.clear()
			for _, name := range names {
				status.show("timing %s", name)
				r, err := bench.Step(cmd.Context(), name, options)
				if err != nil {
					return err
				}
				status.clear()
				if asJSON {
					err = json.NewEncoder(cmd.OutOrStdout()).Encode(r)
				} else {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "%-11s %8.4f ms per model and step (%d models on %s; %.1f s to compile)\n",
						r.Name, r.MsPerModelStep, r.Models, r.Backend, r.CompileSeconds)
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
	flags.IntVar(&options.Features, "features", 13, "number of inputs")
	flags.IntVar(&options.Targets, "targets", 1, "number of targets")
	flags.IntVar(&options.Codes, "samples", 20, "codes drawn for each image of a VAE")
	flags.IntVar(&options.Latent, "latent", 0, "latent variables of a model of the VGP study (default its own)")
	flags.Float64Var(&seconds, "seconds", 5, "time to measure for")
	flags.BoolVar(&options.AlwaysDraw, "always-draw", false, "use the paper's 20 draws in place of quadrature")
	return cmd
}
