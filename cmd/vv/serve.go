package main

import (
	"context"
	"errors"
	"net"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/vv/vv/vvlib"
)

// ballastBytes are held, untouched, while the server runs. The collector starts when the heap has doubled,
// which with a small model is every few dozen requests. Raising GOGC would multiply a large heap too.
const ballastBytes = 32 << 20

func serveCommand() *cobra.Command {
	var defaults vvlib.Output
	var address string
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer POST /predict, GET /info and GET /health over HTTP",
		Args:  arguments("a model"),
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		model, err := vvlib.LoadFile(args[0])
		if err != nil {
			return err
		}
		handler, err := model.Handler(defaults)
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		status := newStatus(cmd)
		status.note("serving %s on http://%s", args[0], listener.Addr())
		if local, ok := listener.Addr().(*net.TCPAddr); ok && !local.IP.IsLoopback() {
			status.note("note: anyone who can reach that address can use the model")
		}
		defer runtime.KeepAlive(make([]byte, ballastBytes))
		if err := vvlib.Serve(cmd.Context(), listener, handler); err != nil {
			return err
		}
		if cause := context.Cause(cmd.Context()); !errors.Is(cause, errTerminated) {
			return cause
		}
		return nil // SIGTERM is how a server is asked to stop.
	}
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:8080", "`HOST:PORT` to listen on; port 0 takes a free one")
	outputFlags(cmd, &defaults)
	return cmd
}
