package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/vae"
)

func infoCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info MODEL",
		Short: "Describe a model: its columns, how each is read, its training and its held-out scores",
		Args:  arguments("a model"),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := describeModel(args[0])
			if err != nil {
				return err
			}
			return writeResult(cmd, info, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write one JSON object")
	return cmd
}

// describeModel takes a model of tables or an autoencoder.
func describeModel(path string) (any, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := vvlib.ReadInfo(file)
	if err == nil {
		return info, nil
	}
	if autoencoder, other := vae.LoadFile(path); other == nil {
		return autoencoder.Info(), nil
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}
