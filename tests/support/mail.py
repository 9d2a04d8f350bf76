"""A mail server on loopback."""

from email import message_from_bytes, policy
from socketserver import StreamRequestHandler


class Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            reply = b"250 ok"
            if line.upper().startswith(b"EHLO"):
                self.server.greeted_as = line.split()[1].decode()
            elif line.upper().startswith(b"RCPT") and self.server.has_no_mailbox:
                reply = b"550 no such user"
            elif line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                mail = b"".join(iter(self.rfile.readline, b".\r\n"))
                if self.server.busy:
                    reply = b"451 try later"
                else:
                    self.server.mails.append(message_from_bytes(mail, policy=policy.default))
            self.wfile.write(reply + b"\r\n")
