package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/study"
)

func reproduceCommand() *cobra.Command {
	var request study.Request
	var out, shard string
	cmd := &cobra.Command{
		Use:   "reproduce toy|uci|vae|vgp --out DIR",
		Short: "Run one of the papers' studies; run it again to resume",
		Args:  arguments("a study"),
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := study.Named(args[0])
			if err != nil {
				return err
			}
			if request.Shard, request.Shards, err = parseShard(shard); err != nil {
				return err
			}
			status := newStatus(cmd)
			defer status.clear()
			var last study.Progress
			err = s.Run(cmd.Context(), request, study.Options{Out: out, Store: status.store(), Progress: func(p study.Progress) {
				last = p
				status.show("%d of %d trials, about %s left", p.Done, p.Total, p.Left.Round(time.Second))
			}})
			if last.Total > 0 {
				status.note("%d of %d trials are recorded in %s", last.Done, last.Total, out)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&out, "out", "", "folder for the results")
	flags.StringSliceVar(&request.Datasets, "datasets", nil, "data sets to run (default all)")
	flags.StringSliceVar(&request.Methods, "methods", nil, "methods to run (default all)")
	flags.IntVar(&request.Trials, "trials", 0, "trials of each method on each data set (default the paper's)")
	flags.StringVar((*string)(&request.Protocol), "protocol", string(study.Corrected), "corrected or published")
	flags.StringVar((*string)(&request.Budget), "budget", "", "quick, laptop or paper (default paper for toy and uci, and laptop for the others)")
	flags.StringVar(&shard, "shard", "1/1", "run part `I/N` of the grid, counting from 1")
	require(cmd, "out")
	return cmd
}

func parseShard(text string) (shard, shards int, err error) {
	first, second, _ := strings.Cut(text, "/")
	if shard, err = strconv.Atoi(first); err == nil {
		shards, err = strconv.Atoi(second)
	}
	if err != nil || shards < 1 {
		return 0, 0, fmt.Errorf("--shard takes I/N, such as 2/8, not %q", text)
	}
	return shard, shards, nil
}
