import random
import string

import pytest

from app.privacy import PLACEHOLDER, PrivacyFilter

privacy = PrivacyFilter()


def shown(text, names=()):
    """The filtered text, with § for each placeholder."""
    return PLACEHOLDER.sub("§", PrivacyFilter(names)(text))


SHAPED_LIKE_CODE = [
    "GreenOtterLamp",
    "Winter.Snow2031",
    "Otter[42]z",
    "Majestic",
    "Red/Otter/31",
    "Hold...on42",
    "Gr4n{ite}7z",
    "monkey-island",
    "Yourock42",
    "Grüße!Köln",
    "greenOtterLamp",
    "GREEN_OTTER",
]


@pytest.mark.parametrize(
    "form",
    [
        "password: §",
        "db:\n  password: §",
        'DB_PASSWORD="§"',
        "DB_PASSWORD=§",
        "PASSWORD = '§'",
        '{"password": "§"}',
        "[db]\npassword = §",
        "<password>§</password>",
    ],
)
def test_e19_no_shape_excuses_a_value_under_a_password_label(form):
    assert [each for each in SHAPED_LIKE_CODE if shown(form.replace("§", each)) != form] == []


@pytest.mark.parametrize(
    "form", ["SMTP_PASSWORD=§", "mail:\n  password: §", "export MAIL_PASS=§ # app", "password: |\n  §"]
)
@pytest.mark.parametrize("words", ["hvtq mzrb kwpe xlda", "purple otter granite lamp"])
def test_e19_an_unquoted_passphrase_is_withheld_whole(form, words):
    assert shown(form.replace("§", words)) == form


@pytest.mark.parametrize("form", ["password: §", "token: §", "DB_PASSWORD=§", "api_key = §"])
def test_e19_generated_passwords_full_of_symbols_are_withheld(form):
    draw = random.Random(form)
    alphabet = string.ascii_letters + string.digits + string.punctuation
    passwords = ["".join(draw.choices(alphabet, k=16)) for _ in range(500)]

    leaks = [
        each for each in passwords if any(each[at : at + 5] in privacy(form.replace("§", each)) for at in (0, 5, 11))
    ]

    assert len(leaks) <= len(passwords) * 0.02


PLACES_FOR_ANY_PASSWORD = [
    'jwt.sign({ id: 1 }, "§")',
    "jwt.encode(claims, '§', algorithm='HS256')",
    'gh secret set SMTP_PASS --body "§"',
    "aws ssm put-parameter --name /live/mail/password --value §",
    "az keyvault secret set --vault-name shop --name db --value §",
    "ConvertTo-SecureString -String '§' -AsPlainText -Force",
    "bindpw §",
    "rootpw §",
    "localhost:5432:*:robot:§",
    "*:*:shop:robot:§\r\n",
    "mysql://robot:§@db:3306/shop",
    "user,password,role\nann,§,owner\nbo,§,guest",
    '"Login";"Password"\r\n"ann";"§"\r\n',
    "name\tdb_password\nann\t§",
    "INSERT INTO users (name, password) VALUES ('ann', '§'), ('bo, jr', '§');",
    "insert into `users` (`at`, `passwd`)\nvalues\n  (now(), crypt('§', gen_salt('bf')));",
    "Log in as admin / § on staging.",
    "Test credentials: `robot` / `§`",
    "Wachtwoord: §",
    "Credentials are\nadmin / §",
    'jwt.sign(\n  payload,\n  "§"\n)',
    "UPDATE users SET password = crypt('§', salt)",
    "net user robot § /add",
    "비밀번호: §",
]


@pytest.mark.parametrize("form", PLACES_FOR_ANY_PASSWORD)
@pytest.mark.parametrize("password", ["Kd8wnT3bXq5z", "Winter2031!"])
def test_e19_a_password_is_known_by_its_place(form, password):
    assert shown(form.replace("§", password)) == form


@pytest.mark.parametrize(
    "form",
    [
        'crypto.createHmac("sha256", "§")',
        'Keys.hmacShaKeyFor("§".getBytes())',
        'token.SignedString([]byte("§"))',
        'EncodingKey::from_secret(b"§")',
        'JWT.encode payload, "§", "HS256"',
        'new SymmetricSecurityKey(Encoding.UTF8.GetBytes("§"))',
        "bcrypt.hashpw(b'§', salt)",
        "password_verify('§', $stored);",
        'dotnet user-secrets set "Db:Main" "§"',
        "echo -n § | gcloud secrets create db --data-file=-",
        "printf '§' | docker secret create db -",
        "vault kv put secret/db main=§",
        "vault login §",
        "Login: admin/§",
        "Password for staging:\n\n    §",
        "wrangler secret put DB <<< §",
        "pulumi config set --secret db §",
        "mysqladmin -u root password '§'",
        "security add-generic-password -a robot -w §",
        "crypto isakmp key § address 0.0.0.0",
        "enable secret 0 §",
        '(def db-password "§")',
        '@secret_key "§"',
        'password <- "§"',
        '<input type="password" id="pw" value="§">',
        "cy.get('#password').type('§')",
        'page.fill("#password", "§")',
        "§ is the password for staging.",
        "We changed the password yesterday, to §.",
        "Das Passwort lautet §.",
        "La contraseña del servidor es §",
        "Пароль от базы — §",
    ],
)
def test_e19_a_random_value_on_a_line_about_a_secret_is_withheld(form):
    assert shown(form.replace("§", "Kd8wnT3bXq5z")) == form


@pytest.mark.parametrize("user", ["app", ""])
def test_e19_a_password_in_a_url_may_hold_an_at_sign_and_a_slash(user):
    assert shown(f"redis://{user}:p@ss/Kd8wnT3b@cache:6379/0") == f"redis://{user}:§@cache:6379/0"


@pytest.mark.parametrize(
    "text",
    [
        "auth: OAuth2.0/PKCE",
        "token: [A-Za-z0-9]{32}",
        "secret: &[u8;32]",
        "token = db_to_json(r[0])",
        "Login goes through Auth0 / Okta2FA.",
        "The key comes from X25519Kyber768Draft00.",
        "A talk on keys: https://video.example.com/watch?v=Kd8wnT3bXq5z",
        "auth: OIDC/OAuth2.1+mTLS",
        "Password: |\nRetries use a fresh key.",
        "  password: >\n  Retries use a fresh key.",
        "password: unchanged",
        "password: encrypted",
        "password: Option<String>",
        "password: z.string().min(8)",
        "password: var.db_password",
        "password: HashedPassword",
        "password: stored as a salted hash",
        "Password: chosen by the user",
        "password: bcrypt(cost=12)",
        'api_key: "sk-ab12...yz89"',
        "The idempotency key is Kd8wnT3bXq5z.",
        "The public key is Kd8wnT3bXq5z.",
        "The token belongs to client_id Kd8wnT3bXq5z.",
        "The key is stored with charge ch_3MtwBwLkdIwHu7ix28a3tqPa.",
        "Keys use X25519MLKEM768, ChaCha20Poly1305 or TLS_AES_128_GCM_SHA256.",
        "The login page offers SAML / OAuth2.",
        "INSERT INTO users (name, password) VALUES ($1, $2), (:name, :password);",
        "user,password\nann,<password>",
        "    user, password,\n    retries, timeout,\n",
    ],
)
def test_e20_technical_text_beside_a_secret_word_is_left_alone(text):
    assert privacy(text) == text


@pytest.mark.parametrize(
    "opener",
    [
        "Run ssh admin@<private IP>.",
        "Paste the <private key> here.",
        "<private key>",
        "Use <private> or <public>.",
        "It is <public>/<private> by plan.",
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_e1_a_lookalike_does_not_pair_with_a_closer_that_is_talked_about(opener, gap):
    text = gap.join([opener, "Retries use a fresh key.", "End the note with </private>."])

    scan = privacy.scan(text)

    assert scan.text == text
    assert scan.unclosed_private is None


@pytest.mark.parametrize(
    "block",
    [
        "<private notes>\nsalary\n\nbonus\n</private>",
        "<private notes>\nsalary is high </private>",
        "Pay: <private notes>salary\n\nis high </private>.",
    ],
)
def test_a_doubtful_tag_still_wraps_several_lines(block):
    assert "salary" not in privacy(block)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("O'Brien", ["O’Brien", "O&#39;Brien", "O&rsquo;Brien", "obrien", "O\\'Brien"]),
        ("O’Brien", ["O'Brien"]),
        ("Jäger", ["Ja\u0308ger", "J&auml;ger", "JAEGER", "jager", "J\\u00e4ger", "J%C3%A4ger"]),
        ("Ja\u0308ger", ["Jäger"]),
        ("B&Q", ["B&amp;Q", "B & Q", "B%26Q", "B\\u0026Q"]),
        ("Vandelay Labs", ["Vandelay&nbsp;Labs", "Vandelay** Labs", "Vandelay</b> <b>Labs", "Vandelay–Labs"]),
        ("Vandelay, Inc.", ["Vandelay", "Vandelay Inc", "Vandelay, Inc."]),
        ("Vandelay GmbH", ["vandelay", "Vandelay GmbH"]),
    ],
)
def test_e19_a_redacted_name_is_withheld_however_it_is_spelled(name, spellings):
    assert [each for each in spellings if shown(f"for {each} today", [name]) != "for § today"] == []


def test_e19_a_redacted_name_is_withheld_in_the_plural():
    assert shown("Vandelays, Globexes", ["Vandelay", "Globex"]) == "§s, §es"
