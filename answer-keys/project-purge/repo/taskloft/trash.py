from taskloft.platform import NotFound, search


def move_to_trash(db, org_id, project_id):
    db.execute(
        "UPDATE projects SET trashed_at = now() WHERE id = %s AND org_id = %s AND trashed_at IS NULL",
        (project_id, org_id),
    )
    search.drop_project(project_id)


def restore(db, org_id, project_id):
    changed = db.execute(
        "UPDATE projects SET trashed_at = NULL WHERE id = %s AND org_id = %s AND trashed_at IS NOT NULL",
        (project_id, org_id),
    )
    if not changed:
        raise NotFound(project_id)
    search.index_project(project_id)


def list_trash(db, org_id):
    return db.all(
        "SELECT id, name, trashed_at FROM projects WHERE org_id = %s AND trashed_at IS NOT NULL",
        (org_id,),
    )
