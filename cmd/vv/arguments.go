package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// arguments accepts one argument for each description.
func arguments(descriptions ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(descriptions) {
			return fmt.Errorf("%s takes %s; usage: %s", cmd.Name(), strings.Join(descriptions, " and "), cmd.UseLine())
		}
		return nil
	}
}

func require(cmd *cobra.Command, flags ...string) {
	for _, flag := range flags {
		if err := cmd.MarkFlagRequired(flag); err != nil {
			panic(err) // The flag was never defined.
		}
	}
}
