"""Runs a mail server on loopback."""

import threading
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer


class MailServer(TCPServer):
    """Keeps what it is sent in `mails`. Set `busy` or `has_no_mailbox` to make it refuse."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), SmtpHandler)
        self.mails = []
        self.busy = False
        self.has_no_mailbox = False
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class SmtpHandler(StreamRequestHandler):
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
