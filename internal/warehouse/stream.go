package warehouse

import (
	"cmp"
	"context"
	"errors"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// stream visits a query's result as DuckDB makes it, a chunk at a time. The driver would gather all of it first, and
// then box every value.
func (tx transaction) stream(query string, visit func(chunk mapping.DataChunk, rows int) error) error {
	return tx.conn.Raw(func(driverConn any) error {
		conn := handle(driverConn.(*duckdb.Conn))
		interrupted := make(chan struct{})
		stop := context.AfterFunc(tx, func() {
			mapping.Interrupt(conn)
			close(interrupted)
		})
		defer func() {
			// A late interrupt would hit the connection's next statement.
			if !stop() {
				<-interrupted
			}
		}()
		return streamOn(tx, conn, query, visit)
	})
}

func streamOn(ctx context.Context, conn mapping.Connection, query string, visit func(mapping.DataChunk, int) error) error {
	var statement bindings.PreparedStatement
	defer bindings.DestroyPrepare(&statement)
	if bindings.Prepare(conn, query, &statement) == bindings.StateError {
		return errors.New(bindings.PrepareError(statement))
	}
	// Beginning a statement clears an interrupt that came before it.
	if err := ctx.Err(); err != nil {
		return err
	}
	var result bindings.Result
	defer bindings.DestroyResult(&result)
	if bindings.ExecutePreparedStreaming(statement, &result) == bindings.StateError {
		return errors.New(bindings.ResultError(&result))
	}
	for {
		chunk := bindings.FetchChunk(result)
		if chunk.Ptr == nil {
			if message := bindings.ResultError(&result); message != "" {
				return errors.New(message)
			}
			return ctx.Err()
		}
		err := visit(chunk, int(bindings.DataChunkGetSize(chunk)))
		bindings.DestroyDataChunk(&chunk)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
}
