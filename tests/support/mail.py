"""Replies by e-mail, in the shapes in which GitHub stores them."""

ADDRESS = "***@***.***>"
SUBJECT = "Re: [acme/shop] Refunds (PR #1)"
FOOTER = (
    "—\nReply to this email directly, view it on GitHub, or unsubscribe.\n"
    f"You are receiving this because you were mentioned.Message ID: {ADDRESS}"
)
RULE = "_" * 32

INTRODUCTIONS = {
    "outlook": f"{RULE}\nFrom: Dana {ADDRESS}\nSent: Monday 9:12 AM\nTo: acme/shop\nSubject: {SUBJECT}",
    "outlook, no addresses": "From: Dana\nSent: Monday\nTo: acme/shop\nSubject: Refunds",
    "outlook, bold": "**From:** Dana <dana@example.com>\n**Sent:** 04 January 2027 09:12",
    "outlook, spaced out": f"From: Dana\n\nSent: Monday\n\nTo: acme/shop\n\nSubject: {SUBJECT}",
    "outlook, old": "-----Original Message-----\nFrom: Dana [mailto:notifications@github.com]",
    "outlook, german": f"Von: Dana {ADDRESS}\nGesendet: Montag, 4. Januar 2027 09:12\nBetreff: {SUBJECT}",
    "outlook, french": "De\u00a0: Dana\nEnvoyé\u00a0: lundi 4 janvier 2027 09:12\nÀ\u00a0: acme/shop",
    "outlook, russian": "От: Dana\nОтправлено: 4 января 2027 г. 9:12\nКому: acme/shop",
    "outlook, japanese": "差出人: Dana\n送信日時: 2027年1月4日 9:12\n宛先: acme/shop",
    "outlook, thai": f"จาก: Dana {ADDRESS}\nถึง: acme/shop {ADDRESS}",
    "samsung": f"-------- Original message --------From: Dana {ADDRESS} Date: 1/4/27 9:12 AM To: acme/shop",
    "qq": f"------------------&nbsp;原始邮件&nbsp;------------------\n发件人: {ADDRESS}",
    "zoho": f"---- On Mon, 04 Jan 2027 09:12:00 +0100 Dana {ADDRESS} wrote ----",
    "forwarded": "---------- Forwarded message ---------",
    "gmail": f"On Mon, Jan 4, 2027 at 9:12\u202fAM Dana {ADDRESS} wrote:",
    "gmail, wrapped": "On Mon, Jan 4, 2027 at 9:12 AM Dana Whitfield-Okafor <\nnotifications@github.com> wrote:",
    "gmail, wrapped late": f"On Mon, Jan 4, 2027 at 9:12 AM Dana Whitfield-Okafor {ADDRESS}\nwrote:",
    "gmail, german": f"Dana {ADDRESS} schrieb am Mo., 4. Jan. 2027,\n09:12:",
    "gmail, russian": f"пн, 4 янв. 2027 г. в 09:12, Dana {ADDRESS}:",
    "gmail, chinese": f"Dana {ADDRESS} 于2027年1月4日周一 09:12写道：",
    "gmail, korean": f"2027년 1월 4일 (월) 오전 9:12, Dana {ADDRESS}님이 작성:",
    "apple, french": "Le 4 janv. 2027 à 09:12, Dana <dana@example.com> a écrit\u00a0:",
    "apple, spanish": "El 4 ene 2027, a las 9:12, Dana escribió:",
    "no date": "On Monday, Dana wrote:",
    "notification alone": "dana left a comment (acme/shop#1)",
}
SIGNATURES = [
    "Sent from my iPhone",
    "Get Outlook for iOS<https://aka.ms/o0ukef>",
    "Von meinem iPhone gesendet",
    "Envoyé de mon iPad",
    "Отправлено с iPhone",
    "发自我的iPhone",
    "Sent from my Samsung Galaxy smartphone.",
    "-- \nSam Reyes\nI speak only for myself.",
    "Thanks,\nSam",
    "Cheers, Sam",
    "Best regards,\n\nSam Reyes\nHead of Payments, Acme Inc.\n\nSent from my iPhone",
    "Mit freundlichen Grüßen\nSam Reyes",
    "С уважением,\nСэм",
    "Sam Reyes\nStaff Engineer | Acme\n+1 555 010 0199",
    "Dr. Sam van der Berg\nPrincipal Engineer\nwww.example.com",
    "Regards\nSam\n\nThis email and its attachments are confidential.",
]


def mailed(words, earlier, client="outlook", signature="", quoted=False):
    history = f"{earlier}\n\n{FOOTER}"
    if quoted:
        history = "\n".join(f"> {line}" for line in history.split("\n"))
    parts = [words, signature, INTRODUCTIONS[client], history]
    return "\n\n".join(filter(None, parts)).replace("\n", "\r\n")
