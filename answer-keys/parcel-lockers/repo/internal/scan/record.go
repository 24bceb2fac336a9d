package scan

import (
	"context"
	"database/sql"

	"example.com/kestrelpost/internal/parcel"
)

type Hook func(ctx context.Context, tx *sql.Tx, p parcel.Parcel, status parcel.Status) error

type Recorder struct{ Hooks []Hook }

// Record stores a scan and runs the hooks in the caller's transaction.
func (r Recorder) Record(ctx context.Context, tx *sql.Tx, p parcel.Parcel, status parcel.Status, place string) error {
	if _, err := tx.ExecContext(ctx,
		`INSERT INTO scans (parcel_id, status, place) VALUES ($1, $2, $3)`, p.ID, status, place); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE parcels SET status = $2 WHERE id = $1`, p.ID, status); err != nil {
		return err
	}
	for _, hook := range r.Hooks {
		if err := hook(ctx, tx, p, status); err != nil {
			return err
		}
	}
	return nil
}
