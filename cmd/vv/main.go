// Command vv fits models that know how wrong they are, and
// reproduces the papers behind them. Run it without arguments for help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// A command's context is canceled with one of these causes.
var (
	errInterrupted = errors.New("interrupted; files that were already there are whole") // Ctrl-C.
	errTerminated  = fmt.Errorf("%w", errInterrupted)                                   // SIGTERM.
)

func main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		cause := errInterrupted
		if <-signals == syscall.SIGTERM {
			cause = errTerminated
		}
		signal.Stop(signals) // A second Ctrl-C ends the program at once.
		cancel(cause)
	}()
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "vv",
		Short:         "Models that know how wrong they are",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		fitCommand(),
		predictCommand(),
		checkCommand(),
		infoCommand(),
		explainCommand(),
		serveCommand(),
		compareCommand(),
		suggestCommand(),
		vaeCommand(),
		reproduceCommand(),
		reportCommand(),
		benchCommand(),
		dataCommand(),
		envCommand(),
		installCommand(),
	)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	status := 1
	if errors.Is(err, errInterrupted) {
		err, status = errInterrupted, 130
	}
	fmt.Fprintln(stderr, "vv:", err)
	return status
}
