package parallel

import "context"

// UnlessCanceled is for work that takes no context. It returns when the work ends or
// the context does. In the second case the work goes on, and its result is dropped.
func UnlessCanceled[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result, none T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}
