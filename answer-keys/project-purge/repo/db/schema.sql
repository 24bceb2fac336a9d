CREATE TABLE organisations (
    id   bigint PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE projects (
    id          bigint PRIMARY KEY,
    org_id      bigint NOT NULL REFERENCES organisations,
    name        text NOT NULL,
    description text NOT NULL DEFAULT '',
    trashed_at  timestamptz
);

CREATE TABLE tasks (
    id         bigint PRIMARY KEY,
    project_id bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
    title      text NOT NULL,
    body       text NOT NULL DEFAULT ''
);
CREATE INDEX ON tasks (project_id);

CREATE TABLE comments (
    id      bigint PRIMARY KEY,
    task_id bigint NOT NULL REFERENCES tasks ON DELETE CASCADE,
    body    text NOT NULL
);
CREATE INDEX ON comments (task_id);

CREATE TABLE attachments (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    task_id     bigint NOT NULL REFERENCES tasks,
    filename    text NOT NULL,
    storage_key text NOT NULL
);
CREATE INDEX ON attachments (task_id);
CREATE INDEX ON attachments (storage_key);

CREATE TABLE invoices (
    id        bigint PRIMARY KEY,
    org_id    bigint NOT NULL REFERENCES organisations,
    number    text NOT NULL,
    currency  char(3) NOT NULL,
    issued_at timestamptz NOT NULL,
    UNIQUE (org_id, number)
);

CREATE TABLE invoice_lines (
    id           bigint PRIMARY KEY,
    invoice_id   bigint NOT NULL REFERENCES invoices,
    project_id   bigint NOT NULL REFERENCES projects ON DELETE CASCADE,
    wording      text NOT NULL,
    amount_minor bigint NOT NULL
);
CREATE INDEX ON invoice_lines (invoice_id);
CREATE INDEX ON invoice_lines (project_id);
