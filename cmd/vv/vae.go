package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

func vaeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "vae fit|check|score|reconstruct|fill|sample",
		Short: "Fit and use an autoencoder on IDX, .npy, or a folder of PNG or JPEG images",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("vae takes fit, check, score, reconstruct, fill or sample")
		},
	}
	cmd.AddCommand(vaeFitCommand(), vaeCheckCommand(), vaeScoreCommand())
	cmd.AddCommand(vaeReconstructCommand(), vaeFillCommand(), vaeSampleCommand())
	return cmd
}

func vaeFitCommand() *cobra.Command {
	var options vae.Options
	cmd := &cobra.Command{
		Use:   "fit IMAGES -o MODEL",
		Short: "Fit an autoencoder; run it again to resume",
		Args:  arguments("images"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkOutput(options.Out, args...); err != nil {
				return err
			}
			set, err := images.ReadPath(args[0])
			if err != nil {
				return err
			}
			status := newStatus(cmd)
			defer status.clear()
			options.Progress = func(p train.Progress) { status.show("step %d of at most %d", p.Step, p.Steps) }
			model, err := vae.Fit(cmd.Context(), set, options)
			if err == nil {
				status.note("%s on %s images: %s", model.Method(), model.Size(), model.Training())
			}
			return err
		},
	}
	var methods, posteriors []string
	for _, m := range vae.Methods() {
		methods = append(methods, m.Name)
		if m.Name == vae.DefaultMethod {
			posteriors = m.Posteriors()
		}
	}
	flags := cmd.Flags()
	flags.StringVarP(&options.Out, "out", "o", "", "file for the model")
	flags.StringVar(&options.Method, "method", vae.DefaultMethod, "one of "+strings.Join(methods, ", "))
	flags.StringVar((*string)(&options.Budget), "budget", string(train.Laptop), "quick, laptop or paper")
	flags.StringVar(&options.Posterior, "posterior", "",
		"for a V3AE, one of "+strings.Join(posteriors, ", ")+" (default a Normal)")
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	flags.IntVar(&options.Steps, "steps", 0, "most training steps (default the budget's)")
	flags.Float64Var(&options.Rate, "rate", 0, "learning rate (default the budget's)")
	flags.IntVar(&options.Latent, "latent", 25, "size of the code")
	require(cmd, "out")
	return cmd
}

// onImages is a command whose arguments are a model and images.
func onImages(use, short string, run func(*cobra.Command, *vae.Model, images.Set) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: arguments("a model", "images"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := vae.LoadFile(args[0])
			if err != nil {
				return err
			}
			set, err := images.ReadPath(args[1])
			if err != nil {
				return err
			}
			return run(cmd, model, set)
		},
	}
}

func vaeCheckCommand() *cobra.Command {
	var asJSON bool
	run := func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
		scores, err := model.Check(cmd.Context(), set)
		if err != nil {
			return err
		}
		return writeResult(cmd, scores, asJSON)
	}
	cmd := onImages("check MODEL IMAGES", "Run the paper's seven checks", run)
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object")
	return cmd
}

func writeResult(cmd *cobra.Command, result any, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), result)
	return err
}

func vaeScoreCommand() *cobra.Command {
	return onImages("score MODEL IMAGES", "Write each image's log predictive density, as CSV",
		func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
			return model.WriteScores(cmd.Context(), cmd.OutOrStdout(), set)
		})
}

// predicting gives a command the folder that its prediction goes to.
func predicting(cmd *cobra.Command, out *string) *cobra.Command {
	cmd.Flags().StringVarP(out, "out", "o", "", "`folder` for mean.npy, std.npy, sample.npy and grid.png")
	require(cmd, "out")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if mask, err := cmd.Flags().GetString("mask"); err == nil {
			args = append(args, mask)
		}
		return checkOutputFolder(*out, vae.Prediction{}.Files(), args)
	}
	return cmd
}

func vaeReconstructCommand() *cobra.Command {
	var out string
	return predicting(onImages("reconstruct MODEL IMAGES -o DIR",
		"Reconstruct images, with each pixel's standard deviation",
		func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
			p, err := model.Reconstruct(cmd.Context(), set)
			if err != nil {
				return err
			}
			return p.WriteFolder(out, set)
		}), &out)
}

func vaeFillCommand() *cobra.Command {
	var out, mask string
	cmd := predicting(onImages("fill MODEL IMAGES --mask MASKS -o DIR", "Predict the pixels that a mask hides",
		func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
			masks, err := images.ReadPath(mask)
			if err != nil {
				return err
			}
			p, err := model.Fill(cmd.Context(), set, masks)
			if err != nil {
				return err
			}
			return p.WriteFolder(out, set)
		}), &out)
	cmd.Flags().StringVar(&mask, "mask", "", "one mask, or one for each image; white hides a pixel")
	require(cmd, "mask")
	return cmd
}

func vaeSampleCommand() *cobra.Command {
	var out string
	var n int
	var seed uint64
	cmd := &cobra.Command{
		Use:   "sample MODEL -o DIR",
		Short: "Draw new images from the prior",
		Args:  arguments("a model"),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := vae.LoadFile(args[0])
			if err != nil {
				return err
			}
			p, err := model.Sample(cmd.Context(), n, seed)
			if err != nil {
				return err
			}
			return p.WriteFolder(out, images.Set{})
		},
	}
	cmd.Flags().IntVarP(&n, "count", "n", 12, "number of images")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "random seed")
	return predicting(cmd, &out)
}
