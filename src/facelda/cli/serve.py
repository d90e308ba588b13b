"""facelda serve."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from facelda.cli import options
from facelda.cli.output import notice, say
from facelda.errors import MissingDependencyError

WEB_MODULES = "fastapi", "fastapi_offline", "python_multipart", "uvicorn"
SAFE_TOKEN_LENGTH = 16


@click.command()
@options.model
@click.option(
    "--host", metavar="ADDRESS", default="127.0.0.1", help="0.0.0.0 opens it to the network."
)
@click.option(
    "--port", metavar="N", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one."
)
@click.option(
    "--allow-host",
    metavar="NAME",
    multiple=True,
    help="Another name to answer to, such as a proxy's. Repeatable.",
)
@click.option(
    "--max-upload", metavar="MB", type=options.COUNT, default=64, help="The largest request."
)
@click.option(
    "--tls-certificate",
    metavar="FILE",
    type=options.PATH,
    help="Serve HTTPS with this PEM certificate.",
)
@click.option(
    "--tls-key",
    metavar="FILE",
    type=options.PATH,
    help="The certificate's key, if it is kept apart.",
)
@options.rate_override
@options.features
@options.detector
def serve(
    model: Path,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
    max_upload: int,
    tls_certificate: Path | None,
    tls_key: Path | None,
    **settings: Any,
) -> None:
    """Serve a web page and an HTTP API for a model.

    If MODEL does not exist, the first enrolment creates it, with --features and --detector.
    The token is FACELDA_TOKEN, or else a random one in the printed link.
    """
    if not all(map(find_spec, WEB_MODULES)):
        raise MissingDependencyError('Serving needs the web extra: pip install "facelda[web]"')
    from facelda.web.access import MEGABYTE, TOKEN_VARIABLE, random_token, token_from_environment
    from facelda.web.app import create_app
    from facelda.web.served import ServedModel
    from facelda.web.server import Listener, server_for

    own_token = token_from_environment()
    served = ServedModel(model, **settings)
    listener = Listener.open(host, port)
    with listener.socket:
        token = own_token or random_token()
        access = listener.access(token, max_upload * MEGABYTE, allow_host)
        server = server_for(create_app(served, access), tls_certificate, tls_key)

        if not model.exists():
            notice(f"{model} does not exist yet; the first enrolment creates it.")
        if not listener.is_loopback and not tls_certificate:
            notice(
                "WARNING: faces and the token cross the network unencrypted; see --tls-certificate."
            )
        if len(token) < SAFE_TOKEN_LENGTH:
            notice(
                f"WARNING: a {TOKEN_VARIABLE} under {SAFE_TOKEN_LENGTH} characters can be guessed."
            )
        how = f"and give it {TOKEN_VARIABLE}" if own_token else "which holds the token"
        notice(f"Serving {model} until Ctrl-C. Open this link, {how}:")
        # A lasting token stays out of the output, which a service manager would log.
        say(listener.url(tls=bool(tls_certificate)) + ("" if own_token else f"#token={token}"))
        sys.stdout.flush()
        server.run([listener.socket])
