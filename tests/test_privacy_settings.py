"""Secrets in a repository's settings: fallbacks, salts, cookies, and files that hold nothing else."""

import pytest

from app.privacy import PLACEHOLDER, PrivacyFilter
from tests.support.shop import FILES, PATH, PLAN, looks, search, shown

privacy = PrivacyFilter()
RANDOM = "Kd8wnT3bXq5zR7vLp2Ym9cHf"


def as_shown(form, secret):
    return PLACEHOLDER.sub("§", privacy(form.replace("§", secret)))


@pytest.mark.parametrize("secret", ["Otter2031!", RANDOM])
@pytest.mark.parametrize(
    "form",
    [
        "  - POSTGRES_PASSWORD=${PG:-§}",
        'POSTGRES_PASSWORD: "${PG:-§}"',
        "spring.datasource.password=${db.login:§}",
        "DB_PASSWORD=${1:-§}",
        "psql ${DB_PASSWORD-§}",
        "url: postgres://app:${PG:-§}@db/app",
        "password: <%= ENV.fetch('PG', '§') %>",
        "password: <%= ENV['PG'] || '§' %>",
        "const dbPassword = process.env.PG ?? '§';",
        '"password": os.environ.get("PG") or "§",',
        'password: {{ .Values.pg | default "§" }}',
        'val password = System.getenv("PG") ?: "§"',
        "zip -r -P § backup.zip data",
    ],
)
def test_a_password_that_a_setting_falls_back_on_is_withheld(form, secret):
    assert as_shown(form, secret) == form


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("curl -H 'Cookie: theme=dark; _shop_session=§'", RANDOM),
        ("Set-Cookie: JSESSIONID=§; Path=/", "9F3A61C07B5D48E2A6C1F07D3B94E852"),
        ("SECURITY_PASSWORD_SALT = '§'", RANDOM),
        ("$settings['hash_salt'] = '§';", RANDOM),
        ("define( 'NONCE_KEY',  '§' );", "q7;Q|p)3-Zk@9L+ m2~Tf[8vB%c/1^Rj$e4N{u6&Ys*0#aH}"),
    ],
)
def test_session_cookies_and_an_applications_salts_are_withheld(form, secret):
    assert as_shown(form, secret) == form


@pytest.mark.parametrize(
    "text",
    [
        "DB_HOST=${HOST:-db01.prod}",
        "DB_PASSWORD=${PG:-changeme}",
        "DB_PASSWORD=${PG:?must be set}",
        "DB_PASSWORD=${PG:-$OTHER}",
        "echo ${PASSWORD:0:4}",
        "token_ttl: ${TTL:-3600}",
        "const region = process.env.REGION ?? 'eu-west-1';",
        "password = os.environ.get('PG') or ''",
        "client = Client(session=shared_requests_session)",
        "password_salt = generate_random_salt(16)",
        "define( 'AUTH_KEY', 'put your unique phrase here' );",
    ],
)
def test_other_settings_are_left_alone(text):
    assert privacy(text) == text


async def test_files_that_hold_credentials_are_not_searched_but_code_about_them_is(cli):
    private = [".env-prod", ".env~", ".envs/.prod/.postgres", "nginx/htpasswd", "users.htpasswd", ".vault_pass"]
    private += ["deploy/db_password.txt", ".vault-token", "prod.kubeconfig", "tls.key.bak", "a.tfstate.17.backup"]
    code = ["auth/htpasswd.go", "mail/reset_password.txt", "bin/reset_admin_password", "db_password.py"]
    cli.write(FILES | {PATH: PLAN} | dict.fromkeys(private, "otter lamp\n") | dict.fromkeys(code, "otter\n"))
    cli.models.answers("architect", looks([search("otter")]))

    await cli("review", PATH)

    found = shown(cli.models.asked("architect")[1])
    assert "lamp" not in found and all(path in found for path in code)
