CREATE TABLE scans (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    parcel_id  bigint NOT NULL REFERENCES parcels,
    status     text NOT NULL,
    place      text NOT NULL,
    scanned_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON scans (parcel_id, scanned_at);

-- Each row is sent to the merchant's bank that night and cannot be recalled.
CREATE TABLE payouts (
    parcel_id    bigint PRIMARY KEY REFERENCES parcels,
    merchant_id  bigint NOT NULL,
    amount_minor bigint NOT NULL CHECK (amount_minor > 0),
    sent_at      timestamptz
);
