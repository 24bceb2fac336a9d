from taskloft.platform import render_pdf


def download(db, org_id, invoice_id):
    invoice = db.one("SELECT * FROM invoices WHERE id = %s AND org_id = %s", (invoice_id, org_id))
    lines = db.all(
        "SELECT wording, amount_minor FROM invoice_lines WHERE invoice_id = %s ORDER BY id",
        (invoice.id,),
    )
    return render_pdf("invoice", invoice=invoice, lines=lines, total=sum(line.amount_minor for line in lines))
