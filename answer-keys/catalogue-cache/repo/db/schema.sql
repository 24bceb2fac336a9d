CREATE TABLE products (
    sku         text PRIMARY KEY,
    title       text NOT NULL,
    description text NOT NULL,
    images      text[] NOT NULL,
    published   boolean NOT NULL DEFAULT false
);

CREATE TABLE list_prices (
    sku      text REFERENCES products,
    currency char(3),
    amount   integer NOT NULL CHECK (amount > 0),
    PRIMARY KEY (sku, currency)
);

CREATE TABLE contract_prices (
    account_id uuid,
    sku        text REFERENCES products,
    currency   char(3),
    amount     integer NOT NULL CHECK (amount > 0),
    PRIMARY KEY (account_id, sku, currency)
);

CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    topic      text NOT NULL,
    payload    jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
