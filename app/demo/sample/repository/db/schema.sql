CREATE TABLE merchants (
  id   text PRIMARY KEY,
  name text NOT NULL
);

CREATE TABLE payments (
  id          text PRIMARY KEY,
  merchant_id text NOT NULL REFERENCES merchants,
  amount      bigint NOT NULL CHECK (amount > 0),
  captured_at timestamptz
);

-- A merchant's balance is the sum of its entries.
CREATE TABLE entries (
  id          bigserial PRIMARY KEY,
  merchant_id text NOT NULL REFERENCES merchants,
  amount      bigint NOT NULL,
  source_id   text NOT NULL UNIQUE
);

-- Money that is in the balance, and promised to something.
CREATE TABLE holds (
  source_id   text PRIMARY KEY,
  merchant_id text NOT NULL REFERENCES merchants,
  amount      bigint NOT NULL CHECK (amount > 0),
  created_at  timestamptz NOT NULL DEFAULT now()
);
