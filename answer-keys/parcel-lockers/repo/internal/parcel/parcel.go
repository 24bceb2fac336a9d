package parcel

import "context"

type Status string

const (
	Accepted       Status = "accepted"
	InTransit      Status = "in_transit"
	OutForDelivery Status = "out_for_delivery"
	Held           Status = "held" // waiting for the recipient
	Delivered      Status = "delivered"
	Returning      Status = "returning"
)

type Parcel struct {
	ID             int64
	TrackingNumber string
	MerchantID     int64
	RecipientPhone string
	CashDueMinor   int64
	Status         Status
}

type Store interface {
	ByID(ctx context.Context, id int64) (Parcel, error)
	ByTrackingNumber(ctx context.Context, number string) (Parcel, error)
}
