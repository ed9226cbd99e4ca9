package warehouse

import "context"

// Identity tells this file from all others. Only an installation with regions asks, and so makes the table.
func (d *DuckDB) Identity(ctx context.Context) (identity string, err error) {
	err = d.commit(ctx, func(tx transaction) error {
		if err := tx.exec("CREATE TABLE IF NOT EXISTS warehouse.identity AS SELECT uuid()::VARCHAR AS id"); err != nil {
			return err
		}
		return tx.row("SELECT id FROM warehouse.identity", &identity)
	})
	return identity, err
}
