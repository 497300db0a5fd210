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
	"time"

	"github.com/spf13/cobra"
)

// A command's context is canceled with one of these causes.
var (
	errInterrupted = errors.New("interrupted; files that were already there are whole") // Ctrl-C.
	errTerminated  = fmt.Errorf("%w", errInterrupted)                                   // SIGTERM.
)

// How long a command has to end by itself. Some work, such as compiling a graph, cannot be canceled.
const (
	interruptGrace = 1500 * time.Millisecond
	terminateGrace = 35 * time.Second // Longer than a server takes to finish its open requests.
)

// interruptedStatus is what shells report for Ctrl-C: 128 and the signal's number.
const interruptedStatus = 130

func main() {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	finished := make(chan int)
	go func() { finished <- run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()

	cause, grace := errInterrupted, interruptGrace
	select {
	case status := <-finished:
		os.Exit(status)
	case received := <-signals:
		if received == syscall.SIGTERM {
			cause, grace = errTerminated, terminateGrace
		}
	}
	cancel(cause)
	select {
	case status := <-finished:
		os.Exit(status)
	case <-signals: // A second Ctrl-C does not wait.
	case <-time.After(grace):
	}
	fmt.Fprintln(os.Stderr, "vv:", errInterrupted)
	os.Exit(interruptedStatus)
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
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, errTerminated) && err == nil:
		return 0
	case errors.Is(cause, errInterrupted): // Whatever the command made of it, a script must not go on.
		fmt.Fprintln(stderr, "vv:", errInterrupted)
		return interruptedStatus
	case err != nil:
		fmt.Fprintln(stderr, "vv:", err)
		return 1
	}
	return 0
}
