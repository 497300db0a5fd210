package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/dataset"
)

func envCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "env",
		Short: "Show the backends, plugins and folders in use",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			training, err := backend.For(backend.Work{})
			if err != nil {
				return err
			}
			prediction, err := backend.ForPrediction()
			if err != nil {
				return err
			}
			builtIn, err := backend.For(backend.Work{Backend: "go"})
			if err != nil {
				return err
			}
			kernels := "on"
			if backend.Name(builtIn) != "go-simd" {
				kernels = "off; build with GOEXPERIMENT=simd"
			}
			store := dataset.DefaultStore()
			for _, line := range [][2]string{
				{"machine", backend.Machine()},
				{"training", backend.Name(training)},
				{"prediction", backend.Name(prediction)},
				{"vector kernels", kernels},
				{"XLA plugins", cmp.Or(strings.Join(backend.Plugins(), ", "), "none; see vv install")},
				{"VV_DATA", cmp.Or(store.Folder, "not set")},
				{"data cache", cmp.Or(store.Cache, "none")},
			} {
				fmt.Fprintf(cmd.OutOrStdout(), "%-15s %s\n", line[0], line[1])
			}
			return nil
		},
	}
}

func installCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install cpu|cuda",
		Short: "Download or repair an XLA plugin, which speeds up long training",
		Args:  arguments("a plugin"),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := backend.Install(cmd.Context(), args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(), "the %s plugin is installed as %s, and starts\n", args[0], path)
			}
			return err
		},
	}
}
