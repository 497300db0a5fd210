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
			var err error
			request.Shard, request.Shards, err = parseShard(shard)
			if err != nil {
				return err
			}
			status := newStatus(cmd)
			defer status.clear()
			var recorded, asked int
			progress := func(done, total int, left time.Duration) {
				recorded, asked = done, total
				status.show("%d of %d trials, about %s left", done, total, left.Round(time.Second))
			}
			err = request.Run(cmd.Context(), args[0], study.Options{Out: out, Store: status.store(), Progress: progress})
			if asked > 0 {
				status.note("%d of %d trials are recorded in %s", recorded, asked, out)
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
	flags.StringVar((*string)(&request.Budget), "budget", "",
		"quick, laptop, long or paper (default paper for toy and uci, and laptop for the others)")
	flags.StringVar(&shard, "shard", "1/1", "run part `I/N` of the grid, counting from 1")
	require(cmd, "out")
	return cmd
}

func parseShard(text string) (shard, shards int, err error) {
	first, second, _ := strings.Cut(text, "/")
	shard, firstErr := strconv.Atoi(first)
	shards, secondErr := strconv.Atoi(second)
	if firstErr != nil || secondErr != nil || shards < 1 {
		return 0, 0, fmt.Errorf("--shard takes I/N, such as 2/8, not %q", text)
	}
	return shard, shards, nil
}
