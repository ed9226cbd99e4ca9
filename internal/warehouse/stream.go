package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"
)

// The driver gathers every result whole, and then boxes each value. This file reads DuckDB's vectors in place.

type visitor func(chunk mapping.DataChunk, rows int) error

// stream visits a query's result as DuckDB makes it, a chunk at a time.
func (tx transaction) stream(query string, visit visitor) error {
	return tx.execute(query, bindings.ExecutePreparedStreaming, func(result *bindings.Result) error { //nolint:staticcheck // It has no successor yet.
		return eachChunk(tx, result, visit)
	})
}

// gather makes the whole result before it visits it, and visits nothing if there may be too many rows.
func (tx transaction) gather(query string, most int64, visit visitor) (fitted bool, err error) {
	err = tx.execute(fmt.Sprint(query, " LIMIT ", most+1), bindings.ExecutePrepared, func(result *bindings.Result) error {
		chunks := bindings.ResultChunkCount(*result) //nolint:staticcheck // Nothing else tells the size beforehand.
		if fitted = int64(chunks*bindings.VectorSize()) <= most; !fitted {
			return nil
		}
		return eachChunk(tx, result, visit)
	})
	return fitted, err
}

func (tx transaction) execute(
	query string, run func(bindings.PreparedStatement, *bindings.Result) bindings.State, read func(*bindings.Result) error,
) error {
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
		var statement bindings.PreparedStatement
		defer bindings.DestroyPrepare(&statement)
		if bindings.Prepare(conn, query, &statement) == bindings.StateError {
			return errors.New(bindings.PrepareError(statement))
		}
		// Beginning a statement clears an interrupt that came before it.
		if err := tx.Err(); err != nil {
			return err
		}
		var result bindings.Result
		defer bindings.DestroyResult(&result)
		if run(statement, &result) == bindings.StateError {
			return errors.New(bindings.ResultError(&result))
		}
		return read(&result)
	})
}

func eachChunk(ctx context.Context, result *bindings.Result, visit visitor) error {
	for {
		chunk := bindings.FetchChunk(*result)
		if chunk.Ptr == nil {
			if message := bindings.ResultError(result); message != "" {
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
