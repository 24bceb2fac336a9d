"""Redis: the record, the queues and the locks. Nothing else imports redis or arq."""
