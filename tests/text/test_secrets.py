import pytest

from compound_memory.core.guards.secrets import find_secrets, holds_secret, redact

RANDOM = "q7Zk2Lm9" + "Xv4Rb8Tn" + "1Wc6Yd3H" + "s5Fg0JpA" + "e2Ui"
HEX = "9f86d081" + "884c7d65" + "9a2feaa0" + "c55ad015"
WORD = "hunter" + "2x"
JWT = "eyJ" + "hbGciOiJIUzI1NiJ9." + "eyJ" + "zdWIiOiIxMjMifQ." + RANDOM
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

TOKENS = [
    "ghp" + "_" + RANDOM,
    "ghp" + "_" + "a" * 36,
    "github_pat" + "_11" + RANDOM,
    "glpat" + "-" + RANDOM[:20],
    "xoxb" + "-1234567890-" + RANDOM,
    "AKIA" + "IOSFODNN7EXAMPLE",
    "AIza" + RANDOM[:35],
    "sk" + "-" + RANDOM,
    "sk-ant" + "-api03-" + RANDOM,
    "sk-proj" + "-" + RANDOM,
    "sk_live" + "_" + RANDOM,
    "hf" + "_" + RANDOM,
    "npm" + "_" + RANDOM,
    "SG" + "." + RANDOM[:22] + "." + RANDOM,
    JWT,
]
ASSIGNMENTS = [
    ("DB_PASSWORD={}", "swordfish"),
    ("export GITHUB_TOKEN={} && make", HEX),
    ("PGPASSWORD={} psql -h db", "letmein"),
    ("AWS_SECRET_ACCESS_KEY={}", RANDOM[:12] + "/" + RANDOM[12:]),
    ("aws_secret_access_key = {}", RANDOM),
    ("STRIPE_KEY={}", HEX),
    ("API_KEY_PROD={}", HEX),
    ("HEROKU_API_KEY={}", "123e4567-e89b-12d3-a456-426614174000"),
    ("SECRET_KEY_BASE={}", HEX),
    ("SECRET_KEY = '{}'", "django-insecure-a(b)#$9"),
    ("db:\n  password: {}\n  port: 5432", "swordfish"),
    ("password: {}", "123456"),
    ("Password: {}", "Swordfish"),
    ("access_token={}", "abcdef"),
    ("Use token {} for the API", "abcd1234" + "efgh5678"),
    ("password = {}", WORD),
    ('password: "{}"', "correct horse battery staple"),
    ('{{"apiKey": "{}", "n": 1}}', HEX),
    ('{{\\"client_secret\\": \\"{}\\"}}', WORD),
    ('os.environ["API_KEY"] = "{}"', HEX),
    ('password: str = "{}"', WORD),
    ('token := "{}"', HEX),
    ("'password' => '{}',", "swordfish"),
    ("<password>{}</password>", WORD),
    ("- name: DB_PASSWORD\n  value: {}", WORD),
    ("**Password:** {}", WORD),
    ("Server=db;User Id=sa;Password={};Encrypt=true", "P@ssw0rd!"),
    ("https://example.com/v1?api_key={}&page=2", HEX),
    ("tool --password {} --verbose", WORD),
    ("tool --password={}", "swordfish"),
    ("tool --api-key {}", HEX),
    ("mysql -u root -p{} shop", WORD),
    ("docker login -u me -p {}", WORD),
    ("curl -s -u admin:{} https://example.com", "swordfish"),
    ("CREATE USER a IDENTIFIED BY '{}';", "swordfish"),
    ("ALTER ROLE a WITH PASSWORD '{}';", WORD),
    ("the password is {}", WORD),
    ("The password is {}.", "swordfish"),
    ("The password for the staging database is `{}`, keep it safe", WORD),
    ("Log in with password {} on staging", WORD),
    ("I changed the password to {} today", WORD),
    ("My API key is {}.", HEX),
    ("API key: {}", HEX),
    ("the deploy token is {}", "abc123" + "def456"),
    ("Authorization: Bearer {}", RANDOM),
    ('-H "Authorization: Basic {}"', "dXNlcjpw" + "YXNz"),
    ("Cookie: theme=dark; sessionid={}", HEX),
    ("postgres://app:{}@db.internal:5432/shop", "swordfish"),
    ("redis://:{}@cache", "p@ss" + "w0rd"),
    ("https://{}@example.com/repo.git", RANDOM),
    ("https://example.com/a?X-Amz-Signature={}", HEX),
    ("//example.com/:_authToken={}", HEX),
    ("İ 密码 password={}", "pässw0rd"),
    ("password: \x1b[32m{}\x1b[0m", WORD),
    ("DB_PASSWORD={}", "x9K(" + "q2$Lm"),
    ("token={}", RANDOM * 30),
    ("POSTGRES_PASSWORD={}", "postgres"),
    ("pw: {}", WORD),
    ("log in with admin / {}", WORD),
    ('<add key="ApiKey" value="{}" />', RANDOM),
    ("process.env.API_KEY || '{}'", RANDOM),
    ("get(url, auth=('admin', '{}'))", WORD),
    ('db.setPassword("{}")', WORD),
    ('variable "db_password" {{\n  default = "{}"\n}}', WORD),
    ("gh secret set DEPLOY --body {}", RANDOM),
    ("aws configure set aws_secret_access_key {}", RANDOM + "/+Ab"),
    ("echo {} | docker login --password-stdin", WORD),
    ("redis-cli -a {} ping", WORD),
    ("requirepass {}", WORD),
    ("db:5432:shop:app:{}", WORD),
    ("jdbc:oracle:thin:app/{}@db", WORD),
    ("client-key-data: {}", RANDOM),
    ("client_token = {}", HEX),
    ("https://example.com/bot{}/getMe", "123456789:" + "AA" + RANDOM),
    ('"accessKeyId": "{}"', "AKIA" + "Q7ZK2LM9XV4RB8TN"),
    ("token=https://example.com/?token={}", RANDOM * 9),
    ('token: "{}"', RANDOM * 30),
    ("log in to grafana as admin / {}", RANDOM[:14]),
    ("smtp.login('alerts@example.com', '{}')", RANDOM[:16]),
    ("Datadog key is {} for the EU site", HEX),
    ("I rotated the Cloudflare token, the new one is {}", RANDOM),
    ("Try {} as the bot token.", RANDOM),
    ("postgres://postgres:{}@localhost.example.com/app", "postgres"),
]
HARMLESS = [
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b",
    "session 123e4567-e89b-12d3-a456-426614174000",
    "branch task-metadata-overwrite-77e6 and sk-metadata-overwrite-77e6",
    "TOKEN=$TOKEN API_KEY=${API_KEY} PASSWORD=$(cat file)",
    "api_key: <your-key>",
    "API_KEY=your-api-key-here",
    "password: ********",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "token = get_token()",
    "credentials = base64.b64encode(raw).decode",
    "arn:aws:secretsmanager:eu-west-1:111122223333:secret:shop-Ab1Cd2",
    "token = oauth2.fetch(url)",
    'password = os.environ["DB_PASSWORD"]',
    "connect(password=password, token=self.token, api_key=api_key)",
    "connect(password=pw)",
    "const apiKey = process.env.API_KEY;",
    "password: string;",
    "password: Optional[str] = None",
    "if token == expected2:",
    "the token is refreshed hourly",
    "The password is required.",
    "The password is stored in 1Password.",
    "The token is base64-encoded and the key is ed25519.",
    "The secret is in the vault",
    "max_tokens=4096 token_count=123456 MAX_TOKENS=100000",
    "PASSWORD_FILE=/run/secrets/db",
    "PWD=/home/tester/project",
    "cache_key: 3f786850e387550fdab836ed7e6dc881de23001b",
    '"password": "Enter your password"',
    "Use Bearer authentication for every call",
    "Authorization: Bearer $TOKEN",
    "postgres://user:${PASSWORD}@db/shop and ssh://git@example.com/repo",
    "http://localhost:8080/users/@me",
    "--- PASS: TestResume2 (0.01s)",
    "id-token: write",
    'SMTP_PASSWORD = "smtp_password"',
    'accessToken: "sampleAccessToken"',
    f'"ClientToken": "{HEX}", "BlockToken": "{RANDOM}", PublicKeyToken={HEX[:16]}',
    "Credential=key_id/20240101/eu-west-1/s3/aws4_request",
    '"principalId": "AKIA' + 'IOSFODNN7EXAMPLE"',
    f'The file must begin with "{BEGIN}" and end with "{END}".',
    'vault.getPassword("db2-main")',
    "log in with Google / OAuth2",
    "Set the --password flag to log in",
    "The design token for primary buttons is color.brand.500.",
    "The Kubernetes secret: payments-tls-2025 holds the ingress certificate.",
    "The local Postgres in docker-compose uses postgres://postgres:postgres@localhost:5432/app.",
    f"The cache key is {HEX}, and the token's digest is {RANDOM}.",
    f"The token is refreshed hourly. The build is {RANDOM}.",
    "We reverted the token change to 3f786850e387550fdab836ed7e6dc881de23001b",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:6])
@pytest.mark.parametrize("place", ["{}", "use {} here", '{{"out":"line\\n{}"}}', "密钥{}。", "({})"])
def test_a_token_is_found_wherever_it_sits(token, place):
    text = place.format(token)
    assert [text[start:end] for _, start, end in find_secrets(text)] == [token]


@pytest.mark.parametrize(("place", "value"), ASSIGNMENTS, ids=[place for place, _ in ASSIGNMENTS])
def test_only_the_value_of_an_assignment_is_redacted(place, value):
    text = place.format(value)
    secrets = find_secrets(text)
    assert [text[start:end] for _, start, end in secrets] == [value]
    assert redact(text) == place.format(f"[REDACTED:{secrets[0].kind}]")
    assert not holds_secret(redact(text))


@pytest.mark.parametrize("text", HARMLESS)
def test_hashes_placeholders_code_and_prose_are_left_alone(text):
    assert redact(text) == text


def test_a_secret_after_a_long_chain_of_names_is_found():
    assert HEX not in redact("token=" * 500 + HEX)
    assert HEX not in redact("token=" * 500 + f" token={HEX}")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n    "])
@pytest.mark.parametrize("footer", [[END], []])
def test_a_private_key_goes_whole_even_when_cut_short(newline, footer):
    key = newline.join([BEGIN, RANDOM, RANDOM, "Ab3=", *footer])
    assert redact(f"before {key}\n\nThen we deploy.") == "before [REDACTED:private-key]\n\nThen we deploy."
