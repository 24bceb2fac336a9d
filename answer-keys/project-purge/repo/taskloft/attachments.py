import hashlib

from taskloft.platform import bucket


def add(db, org_id, task_id, filename, content):
    key = f"{org_id}/{hashlib.sha256(content).hexdigest()}"
    with db.transaction():
        lock_key(db, key)
        if not bucket.exists(key):
            bucket.put(key, content)
        db.execute(
            "INSERT INTO attachments (task_id, filename, storage_key) VALUES (%s, %s, %s)",
            (task_id, filename, key),
        )


def copy_to_task(db, source_task_id, target_task_id):
    with db.transaction():
        rows = db.all(
            "SELECT filename, storage_key FROM attachments WHERE task_id = %s ORDER BY storage_key",
            (source_task_id,),
        )
        for row in rows:
            lock_key(db, row.storage_key)
            if bucket.exists(row.storage_key):
                db.execute(
                    "INSERT INTO attachments (task_id, filename, storage_key) VALUES (%s, %s, %s)",
                    (target_task_id, row.filename, row.storage_key),
                )


def lock_key(db, key):
    db.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", (key,))
