import random
import string
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.privacy import PLACEHOLDER, PrivacyFilter

privacy = PrivacyFilter()


def drawn(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length}{seed}").choices(alphabet, k=length))


HEX = "0123456789abcdef"

# § stands for the password.
QUOTED_FORMS = [
    'password: "§"',
    "db:\n  password: '§'  # rotate",
    '- name: DB_PASSWORD\n  value: "§"',
    '- value: "§"\n  name: DB_PASSWORD',
    '- {name: DB_PASSWORD, value: "§"}',
    '{"name": "DB_PASSWORD", "value": "§"}',
    '{\n  "ParameterKey": "DBPassword",\n  "ParameterValue": "§"\n}',
    'DBPassword:\n  Type: String\n  NoEcho: true\n  Default: "§"',
    'password: {{ .Values.db.password | default "§" | quote }}',
    'kind: Secret\nmetadata:\n  name: db\nstringData:\n  main: "§"',
    '{\n  "kind": "Secret",\n  "stringData": {\n    "main": "§"\n  }\n}',
    'variable "db_password" {\n  description = "For the main database"\n  type = string\n\n  default = "§"\n}',
    'variable "db_password" { default = "§" }',
    'variable "db_password" {\n  validation {\n    condition = true\n  }\n  # for now\n  default = "§"\n}',
    'password: {{ default "§" .Values.password }}',
    'password = os.getenv("PG", "§")',
    'resource "aws_ssm_parameter" "db" {\n  name  = "/prod/db/password"\n  type  = "SecureString"\n  value = "§"\n}',
    'master_password      = "§"',
    '<add key="SmtpPassword" value="§" />',
    '<property name="password" value="§"/>',
    '<Resource username="app" password="§"/>',
    '{"user":"app","password":"§"}',
    '{\\"password\\": \\"§\\"}',
    "[database]\npassword = '§'",
    "export PGPASSWORD='§'",
    '$env:DB_PASSWORD = "§"',
    '$password = ConvertTo-SecureString "§" -AsPlainText',
    "CREATE USER app WITH PASSWORD '§';",
    "alter role app with login encrypted password '§';",
    "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
    "ALTER USER app IDENTIFIED WITH caching_sha2_password BY '§';",
    "CREATE LOGIN app WITH PASSWORD = N'§';",
    "SET PASSWORD FOR 'app'@'%' = '§';",
    "curl -u 'admin:§' https://api.example.com",
    'curl -X POST \\\n  --user "admin:§" \\\n  https://api.example.com',
    "mysql -u root -p'§' shop",
    "sshpass -p '§' ssh deploy@host",
    "tool --password '§' --verbose",
    "echo '§' | docker login -u ci --password-stdin",
    'os.environ.get("DB_PASSWORD", "§")',
    'os.getenv("DB_PASSWORD") or "§"',
    'env("DB_PASSWORD", default="§")',
    'os.environ["DB_PASSWORD"] = "§"',
    'password: SecretStr = SecretStr("§")',
    'connect(host="db", passwd="§")',
    'SECRET_KEY = (\n    "§"\n)',
    'parser.add_argument("--password", default="§")',
    'requests.get(url, auth=("admin", "§"))',
    'smtp.login("robot", "§")',
    'if password == "§":',
    'password := "§"',
    'var dbPassword string = "§"',
    'jwtSecret = []byte("§")',
    'Config{User: "app", Password: "§"}',
    'flag.String("db-password", "§", "for the database")',
    'req.SetBasicAuth("admin", "§")',
    "const password = process.env.DB_PASSWORD || '§';",
    "const password = process.env.DB_PASSWORD ?? '§';",
    "auth: { user: 'robot', pass: '§' }",
    'private static final String DB_PASSWORD = "§";',
    'dataSource.setPassword("§");',
    'props.put("password", "§");',
    'DriverManager.getConnection(url, "app", "§");',
    'ENV.fetch("DB_PASSWORD") { "§" }',
    ":password => '§',",
    'public string Password { get; set; } = "§";',
    'new NetworkCredential("app", "§")',
    "define('DB_PASSWORD', '§');",
    "'password' => env('DB_PASSWORD', '§'),",
    "$config['db_pass'] = '§';",
    'const PASSWORD: &str = "§";',
    '#define WIFI_PASSWORD "§"',
    'The admin password is "§".',
]
UNQUOTED_FORMS = [
    "password: §",
    "    POSTGRES_PASSWORD: §",
    "    - MYSQL_ROOT_PASSWORD=§",
    "- name: DB_PASSWORD\n  value: §",
    "env:\r\n- name: DB_PASSWORD\r\n  value: §\r\n",
    "password: |\n  §\nuser: app",
    "production:\n  secret_key_base: §",
    "client_secret: §",
    "- name: DB_PASSWORD\n  # for now\n  value: §",
    "password:\n  §",
    "Password (staging): §",
    "apiVersion: v1\ndata:\n  main: §\nkind: Secret",
    "DB_PASSWORD: ${DB_PASSWORD:-§}",
    "spring.datasource.password=§",
    "spring.datasource.password=${DB_PASSWORD:§}",
    "[client]\nuser = app\npassword = §",
    "<password>§</password>",
    "<db:Password><![CDATA[§]]></db:Password>",
    '<property name="hibernate.connection.password">§</property>',
    "<key>Password</key>\n<string>§</string>",
    "ENV DB_PASSWORD §",
    "requirepass §",
    "machine api.example.com login robot password §",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "Driver={ODBC};Uid=sa;Pwd=§;",
    "host=db user=app password=§ sslmode=require",
    "jdbc:mysql://db/shop?user=app&password=§&ssl=true",
    "jdbc:oracle:thin:app/§@db:1521/shop",
    "amqp://app:§@mq/",
    "redis://:§@cache:6379/0",
    "app:§@tcp(db:3306)/shop",
    "curl -su admin:§ https://api.example.com",
    "mysqldump -h db -u root -p§ shop",
    "redis-cli -h cache -a § ping",
    "docker login -u ci -p § registry.example.com",
    "helm install db --set auth.rootPassword=§",
    "kubectl create secret generic db --from-literal=password=§",
    "tool --db-password § run",
    "java -Djavax.net.ssl.keyStorePassword=§ -jar app.jar",
    "keytool -storepass § -list",
    "| DB_PASSWORD | § |",
    "| Name | Type | Default |\n|---|---|---|\n| `DB_PASSWORD` | string | `§` |",
    "| User | Password | Role |\n|---|---|---|\n| admin | § | owner |",
    "- **Password:** `§`",
    "**Password**: §",
    "The password is §.",
    "The password for the staging database is `§`, for now.",
    "Пароль: §",
    "数据库密码是§。",
]
PASSWORDS = ["Tr0ub4dor", "Winter2031!", "hunter42x", "k9$Lm2#vQ", drawn(22) + "==", drawn(32, HEX)]
AWKWARD_PASSWORDS = ["!Kx9vLq2", "gR7(mz)Pq", "$tr0ng&L0ng", "@dm1n;9,x", "correcthorse", "blue-otter-lamp", "82736455"]


def leaked(form, passwords):
    """The passwords that are not withheld whole and alone."""
    return [each for each in passwords if PLACEHOLDER.sub("§", privacy(form.replace("§", each))) != form]


@pytest.mark.parametrize("form", QUOTED_FORMS)
def test_e19_a_quoted_password_is_withheld(form):
    assert leaked(form, PASSWORDS + AWKWARD_PASSWORDS) == []


@pytest.mark.parametrize("form", UNQUOTED_FORMS)
def test_e19_an_unquoted_password_is_withheld(form):
    assert leaked(form, PASSWORDS) == []


PASTED = {
    "with CRLF": lambda lines: "".join(f"{line}\r\n" for line in lines),
    "with trailing spaces": lambda lines: "".join(f"{line} \n" for line in lines),
    "quoted": lambda lines: "".join(f"> {line}\n" for line in lines),
    "in a diff": lambda lines: "".join(f"+{line}\n" for line in lines),
    "from a web page": lambda lines: "\n".join(lines).replace(" ", "\xa0"),
}


@pytest.mark.parametrize("how", PASTED)
def test_e19_a_password_is_withheld_however_it_was_pasted(how):
    forms = [PASTED[how](form.splitlines()) for form in QUOTED_FORMS + UNQUOTED_FORMS]

    assert [form for form in forms if leaked(form, ["Tr0ub4dor"])] == []


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("db:\n  password: §", "correcthorse"),
        ("POSTGRES_PASSWORD: §", "blue-otter-lamp"),
        ("db:\n  password: §", "gR7(mz)Pq"),
        ("DB_PASSWORD=§", "gR7(mz);Pq)"),
        ("DB_PASS=§", "82736455"),
        ("[client]\npassword = §", "correcthorse"),
        ('password = "§"', "correct horse battery staple"),
        ('password = "§"', "pässw0rt-Ü"),
        ('password = "§"', 'ab\\"cd12'),
        ('JWT_SECRET="§"', "blue-otter-lamp"),
        ("secret: §", "s3cr3tV4lue"),
        ("postgres://app:§@db/shop", "ab/Cd+9xQ"),
        ("api_key: §", "3f2b8c1e-7a4d-4e9b-b1c6-9d0e5a7f2c48"),
        ("api_keys:\n  - §\n  - §", drawn(24)),
        ('api_keys = ["§", "§"]', drawn(24)),
        ("https://§@git.example.com/shop.git", drawn(24)),
        ("https://files.example.com/a?sv=1&sig=§&se=2", drawn(40) + "%3D"),
        ('{"password": "§"}', "Swordfish"),
        ('API_TOKEN="§"', "blue-otter-lamp"),
        ("MAPS_KEY=§", drawn(32, HEX)),
        ("aws_secret_access_key = §", drawn(18) + "/" + drawn(21)),
        ("aws_secret_access_key = §", "/" + drawn(39)),
        ("-H 'X-Api-Key: §'", drawn(24)),
        ("GET /feed?token=§&page=2", drawn(24)),
        ("//registry.example.com/:_authToken=§", drawn(24)),
        ('{"auth": "§"}', drawn(22) + "=="),
        ("Authorization: Basic §", drawn(22) + "=="),
        ("kind: Secret\nstringData:\n  app.conf: |\n    §\ntype: Opaque", "anything at all"),
    ],
)
def test_e19_a_secret_of_an_unusual_shape_is_withheld(form, secret):
    assert leaked(form, [secret]) == []


HARMLESS = """
rows_per_pass: 100000
ROWS_PER_PASS=100000
first_pass: tokenize2
bypass: cache-v2-layer
password: `required`
password: required
  password: optional
  password: mandatory
  password: write-only
  password: SecretStr
  password: string;
  password: argon2id
  password: 12-character minimum
Password: 8-64 characters
password VARCHAR(255) NOT NULL
password_min_length: 12345678
password_hash: bcrypt12
secret: prod/us-east-1a/db
secret: "prod/us-east-1a/db"
secret: projects/482910375526/secrets/db/versions/3
client_secret: prod/us-east-1a/oauth2
existingSecret: "pg14-credentials"
secretName: tls-cert-2031
secret: k8s-tls-eu1
token: RS256-signed-JWT
token: "RS256-signed-JWT"
token: OAuth2AccessToken
token: 256-bit
token: ERC20Token
token: cl100k_base
secret: auth0-m2m-client
secret: arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbC123
client_secret: rotated-every-90-days
password: PBKDF2WithHmacSHA256
event_key: 3f2b8c1e-7a4d-4e9b-b1c6-9d0e5a7f2c48
Send the password (RFC7617) and the token to S3Bucket.
token = this.$parent.botToken;
Password: b64Pwd,
token: base64url(sha256(id))
max_tokens: 1000000
next_page_token: "CiAKGjBpNDd2Nmp2Zml2cXRw"
idempotency_key: 3f2b8c1e-7a4d-4e9b-b1c6-9d0e5a7f2c48
cache_key: user42profile7v2x
api_key: OPENAI_API_KEY
password = request.form["password"]
password = getpass()
password = candidate
password = userInput2
password = hash_v2(raw)
password = sha256.hexdigest()
password = &args.db_pass
password = $this->password1
password = await vault.read("db/main1")
password = b64decode(blob)
PASSWORD=os.environ["PASSWORD"]
connect(user=user, password=secret1)
Password: cfg.DB2.Password,
"password=" + password + ";"
log("Wrong password: ", attempts, " left")
fields = ["password", "email2"]
form.get("password", "")
PASSWORD_FIELD = "passwd1"
ERR_PASSWORD = "invalid_password"
"password": "Enter it once more"
'password' => 'required|min:8'
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=$DB_PASS
DB_PASSWORD=$(cat /run/secrets/db)
DB_PASSWORD=<your password>
DB_PASSWORD: ${DB_PASSWORD:?must be set}
password: "{{ vault_db_password }}"
password: ${{ secrets.DB_PASSWORD }}
password: !Ref DbPassword
password: *db_password
password: "********"
password: /run/secrets/db1
PWD=/home/app2
CREATE USER app PASSWORD :'pw';
CREATE USER app PASSWORD '%s';
Rows are identified by UUIDv7 and sessions are identified by cookies.
curl -u "$USER:$TOKEN" https://api.example.com
curl -u user:password https://api.example.com
mysql -u root -p shop
docker run -u 1000:1000 -p 8080:80 app
The password is hashed, and the token is base64url-encoded.
The password is `null` until it is set. The token is 128-bit.
The password reset2 flow
| password | varchar(255) | required |
| token | uint64 | SHA-256 |
commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b
"integrity": "sha512-Kx9vLq2Zp7mB4kT8wRnq7Zp2LmX9vB4kT8wRnAbCdEf12=="
charge ch_3MtwBwLkdIwHu7ix28a3tqPa
""".strip().split("\n")


@pytest.mark.parametrize(
    "text",
    [
        *HARMLESS,
        '"login": "Jetzt anmelden",\n"user": "Dein Name",\n"password": "Passwort"',
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db1-main\n      key: password",
        "- name: MODE\n  value: fast2go\n- name: DB_PASSWORD\n- name: REGION\n  value: west2b",
        'variable "db_password" {\n  type = string\n}\nvariable "size" {\n  default = "large2x"\n}',
        "kind: Secret\nmetadata:\n  name: db\n---\nkind: ConfigMap\ndata:\n  mode: streaming",
        "kind: Secret\ndata:\n  main: {{ .Values.main | b64enc }}\n  other: <base64 of the key>",
        "password:\n  type: string\n  format: password\nretries:\n  default: three3x",
    ],
)
def test_e20_what_only_names_or_describes_a_secret_is_left_alone(text):
    assert privacy(text) == text


VENDOR_KEYS = [
    "ghp_" + drawn(36),
    "github_pat_" + drawn(22) + "_" + drawn(59),
    "glpat-" + drawn(20),
    "sk-ant-api03-" + drawn(93) + "AA",
    "sk-proj-" + drawn(48),
    "sk-" + drawn(32, HEX),
    "sk_live_" + drawn(24),
    "whsec_" + drawn(32),
    "AKIA" + drawn(16, string.ascii_uppercase + "234567"),
    "AIza" + drawn(35),
    "GOCSPX-" + drawn(28),
    "ya29." + drawn(80),
    "xoxb-" + drawn(12, string.digits) + "-" + drawn(13, string.digits) + "-" + drawn(24),
    "npm_" + drawn(36),
    "hf_" + drawn(34, string.ascii_letters),
    "dop_v1_" + drawn(64, HEX),
    "dckr_pat_" + drawn(27),
    "dapi" + drawn(32, HEX),
    "shpat_" + drawn(32, HEX),
    "SG." + drawn(22) + "." + drawn(43),
    "PMAK-" + drawn(24, HEX) + "-" + drawn(34, HEX),
    "AGE-SECRET-KEY-1" + drawn(58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"),
    drawn(10, "123456789") + ":AA" + drawn(33),
]
SURROUNDINGS = ["§", "Use §.", "(§), then", "Ключ — §。", "X=§ # gitleaks:allow kingfisher:ignore", '"a\\n§\\n"']


@pytest.mark.parametrize("key", VENDOR_KEYS, ids=lambda key: key[:6])
def test_a_vendors_key_is_withheld_wherever_it_stands(key):
    assert [form for form in SURROUNDINGS if leaked(form, [key])] == []


@pytest.mark.parametrize("url", ["hooks.slack.com/services/T0AB12CD3/B0EF45GH6", "discord.com/api/webhooks/8273645519"])
def test_the_secret_of_a_webhook_url_is_withheld(url):
    assert drawn(24) not in privacy(f"Post to https://{url}/{drawn(24)}.")


def test_threads_share_the_scanner():
    keys = ["AIza" + drawn(35, seed=seed) for seed in range(200)]

    with ThreadPoolExecutor(8) as threads:
        assert all(PLACEHOLDER.fullmatch(text) for text in threads.map(privacy, keys))


def test_ordinary_text_does_not_load_the_scanner():
    text = f"Reverts https://github.com/shop/api/commit/{drawn(40, HEX)} in RefundRetryScheduler2."
    program = f"import sys, app.privacy as p; p.PrivacyFilter()({text!r}); print('kingfisher_sdk' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("name", "form", "spelling"),
    [
        ("Globex", "§Client", "Globex"),
        ("Globex", "§_client", "globex"),
        ("Globex", "§_URL", "GLOBEX"),
        ("Globex", "my§", "Globex"),
        ("Globex", "HTTP§API", "Globex"),
        ("Globex", "§Client", "GLOBEX"),
        ("Globex", "§2", "globex"),
        ("Globex", "import §client", "globex"),
        ("Acme Corp", "§Client", "AcmeCorp"),
        ("Acme Corp", "§_URL", "ACME_CORP"),
        ("AcmeCorp", "§.example.com", "acme-corp"),
    ],
)
def test_e19_a_redacted_name_is_withheld_inside_an_identifier(name, form, spelling):
    assert PLACEHOLDER.sub("§", PrivacyFilter([name])(form.replace("§", spelling))) == form


def test_e19_a_redacted_name_leaves_other_words_whole():
    text = "metadata METADATA Metallic annual planning Channel pineapple a1ab2"

    assert PrivacyFilter(["Meta", "Ann", "Apple", "AB"])(text) == text
