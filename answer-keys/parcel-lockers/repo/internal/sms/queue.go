package sms

import (
	"context"
	"database/sql"
)

// Queue adds a text in the caller's transaction. The sender retries for a day and erases the body once it is done.
func Queue(ctx context.Context, tx *sql.Tx, phone, body string) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO sms_queue (phone, body) VALUES ($1, $2)`, phone, body)
	return err
}
