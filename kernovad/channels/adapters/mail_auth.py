"""Whether an email's `From` is forged, by the checks that the receiving server made."""

import re
from email.message import EmailMessage
from email.utils import getaddresses

from kernovad.channels.adapter import Rejection

_COMMENT = re.compile(r"\([^()]*\)")
_RESULT = re.compile(r"(?:^|;)\s*(dmarc|spf|dkim)\s*=\s*(\w+)")
_SENDGRID_DKIM_PASS = re.compile(r"@([\w.-]+)\s*:\s*pass")


def forgery_by_headers(message: EmailMessage) -> Rejection | None:
    """Every `Authentication-Results` counts: a sender can add one that passes, but cannot remove the server's."""
    if len(getaddresses([str(each) for each in message.get_all("From", ())])) > 1:
        return _forged("It names several senders, and the server may have checked another.")
    headers = (_COMMENT.sub(" ", str(each).lower()) for each in message.get_all("Authentication-Results", ()))
    results = {result for header in headers for result in _RESULT.findall(header)}
    if ("dmarc", "fail") in results:
        return _forged("It fails DMARC.")
    fails_spf = results & {("spf", "fail"), ("spf", "softfail")}
    if fails_spf and not results & {("dmarc", "pass"), ("dkim", "pass")}:
        return _forged("It fails SPF, and has no valid DKIM signature.")
    return None


def forgery_by_sendgrid(sender: str, *, spf: str, dkim: str, return_path: str) -> Rejection | None:
    """SendGrid gives no DMARC result, so this makes one: a check must pass for the sender's own domain."""
    passed = _SENDGRID_DKIM_PASS.findall(dkim.lower())
    if spf.strip().lower() == "pass":
        passed.append(return_path.lower().rpartition("@")[2])
    own = "." + sender.rpartition("@")[2]
    if any(own.endswith(f".{domain}") or f".{domain}".endswith(own) for domain in passed if "." in domain):
        return None
    return _forged("It fails DMARC: neither SPF nor DKIM passed for the sender's domain.")


def _forged(cause: str) -> Rejection:
    return Rejection("forged_sender", f"The mail's From cannot be trusted. {cause}")
