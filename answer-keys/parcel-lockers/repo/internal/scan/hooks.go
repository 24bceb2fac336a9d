package scan

import (
	"context"
	"database/sql"

	"example.com/kestrelpost/internal/parcel"
)

func NewRecorder() Recorder {
	return Recorder{Hooks: []Hook{tellMerchant, remitCash}}
}

func tellMerchant(ctx context.Context, tx *sql.Tx, p parcel.Parcel, status parcel.Status) error {
	_, err := tx.ExecContext(ctx,
		`INSERT INTO merchant_events (merchant_id, parcel_id, status) VALUES ($1, $2, $3)`,
		p.MerchantID, p.ID, status)
	return err
}

func remitCash(ctx context.Context, tx *sql.Tx, p parcel.Parcel, status parcel.Status) error {
	if status != parcel.Delivered || p.CashDueMinor == 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx,
		`INSERT INTO payouts (parcel_id, merchant_id, amount_minor) VALUES ($1, $2, $3)
		 ON CONFLICT (parcel_id) DO NOTHING`,
		p.ID, p.MerchantID, p.CashDueMinor)
	return err
}
