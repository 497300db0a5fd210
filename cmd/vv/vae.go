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
		Use:   "vae fit|check|score|encode|reconstruct|fill|sample",
		Short: "Fit and use an autoencoder on IDX, .npy, or a folder of PNG or JPEG images",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("vae takes fit, check, score, encode, reconstruct, fill or sample")
		},
	}
	cmd.AddCommand(
		vaeFitCommand(),
		vaeCheckCommand(),
		vaeScoreCommand(),
		vaeEncodeCommand(),
		vaeReconstructCommand(),
		vaeFillCommand(),
		vaeSampleCommand(),
	)
	return cmd
}

func vaeFitCommand() *cobra.Command {
	var options vae.Options
	cmd := &cobra.Command{
		Use:   "fit IMAGES -o MODEL",
		Short: "Fit an autoencoder; run it again to resume",
		Args:  arguments("images"),
		RunE:  func(cmd *cobra.Command, args []string) error { return fitVAE(cmd, args[0], options) },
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
	flags.StringVar((*string)(&options.Budget), "budget", string(train.Laptop), "quick, laptop, long or paper")
	flags.StringVar(&options.Posterior, "posterior", "",
		"for a V3AE, one of "+strings.Join(posteriors, ", ")+" (default a Normal)")
	flags.Uint64Var(&options.Seed, "seed", 0, "random seed")
	flags.IntVar(&options.Steps, "steps", 0, "most training steps (default the budget's)")
	flags.Float64Var(&options.Rate, "rate", 0, "learning rate (default the budget's)")
	flags.IntVar(&options.Latent, "latent", 25, "size of the code")
	flags.IntVar(&options.Side, "side", 0,
		"shrink larger images to this many pixels along their longer side (default 110 in grey and 64 in colour, if square)")
	require(cmd, "out")
	return cmd
}

func fitVAE(cmd *cobra.Command, path string, options vae.Options) error {
	if err := checkOutput(options.Out, path); err != nil {
		return err
	}
	set, err := options.ReadImages(cmd.Context(), path)
	if err != nil {
		return err
	}
	status := newStatus(cmd)
	defer status.clear()
	noteResized(status, set, "--side sets the longer side")
	options.Progress = func(p train.Progress) { status.show("step %d of at most %d", p.Step, p.Steps) }
	model, err := vae.Fit(cmd.Context(), set, options)
	if err != nil {
		return err
	}
	status.note("%s on %s images: %s", model.Method(), model.Size(), model.Training())
	return nil
}

func noteResized(status *status, set images.Set, why string) {
	if set.Shrunk > 0 {
		status.note("note: resized %d of the %d images in %s to %d×%d; %s",
			set.Shrunk, set.Len(), set.Source, set.Width, set.Height, why)
	}
}

// readFor reads images at a model's size.
func readFor(cmd *cobra.Command, model *vae.Model, path string) (images.Set, error) {
	set, err := model.ReadImages(cmd.Context(), path)
	if err == nil {
		noteResized(newStatus(cmd), set, "that is the model's size")
	}
	return set, err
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
			set, err := readFor(cmd, model, args[1])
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
	run := func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
		return model.WriteScores(cmd.Context(), cmd.OutOrStdout(), set)
	}
	return onImages("score MODEL IMAGES", "Write each image's log density, anomaly score and p-value, as CSV", run)
}

func vaeEncodeCommand() *cobra.Command {
	run := func(cmd *cobra.Command, model *vae.Model, set images.Set) error {
		return model.WriteCodes(cmd.Context(), cmd.OutOrStdout(), set)
	}
	return onImages("encode MODEL IMAGES", "Write each image's latent code, as CSV", run)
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
			masks, err := readFor(cmd, model, mask)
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
