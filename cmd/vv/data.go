package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib/dataset"
)

func dataCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "data list|fetch",
		Short: "List or download the paper's data sets",
		RunE:  func(*cobra.Command, []string) error { return errors.New("data takes list or fetch") },
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the data sets, where they are, and whom to credit",
		Args:  cobra.NoArgs,
		RunE:  listData,
	}, &cobra.Command{
		Use:   "fetch [NAME...]",
		Short: "Verify data sets and download those that are missing (default all)",
		RunE:  fetchData,
	})
	return cmd
}

func listData(cmd *cobra.Command, _ []string) error {
	store, w := dataset.DefaultStore(), tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "NAME\tROWS\tINPUTS\tTARGETS\tWHERE\tCREDIT AND LICENCE")
	for _, set := range store.Sets() {
		size := "images\t"
		if set.IsTable() {
			size = fmt.Sprintf("%d\t%d", set.Inputs, set.Targets)
		}
		where := cmp.Or(store.Where(set), "not fetched")
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s. Licence: %s\n", set.Name, set.Rows, size, where, set.Credit, set.Licence)
	}
	return w.Flush()
}

func fetchData(cmd *cobra.Command, names []string) error {
	status := newStatus(cmd)
	defer status.clear()
	store := status.store()
	var sets []dataset.Set
	for _, name := range names {
		set, err := store.Named(name)
		if err != nil {
			return err
		}
		sets = append(sets, set)
	}
	if len(sets) == 0 {
		sets = store.Sets()
	}
	var failed []string
	for _, set := range sets {
		err := store.Fetch(cmd.Context(), set)
		switch {
		case err == nil:
			status.clear()
			fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", set.Name, store.Where(set))
		case len(sets) == 1 || cmd.Context().Err() != nil:
			return err
		default:
			status.note("%v", err)
			failed = append(failed, set.Name)
		}
	}
	if failed != nil {
		return fmt.Errorf("%d of %d data sets were not fetched: %s", len(failed), len(sets), strings.Join(failed, ", "))
	}
	return nil
}
