"""A random value after a label is a secret in any language."""

import pytest

from compound_memory.core.guards.secrets import holds_secret, redact

RANDOM = "q7Zk2Lm9" + "Xv4Rb8Tn"
COMMIT = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"
PASSWORDS = [
    "数据库密码：{}",
    "数据库密码：{}，请勿外传",
    "пароль: {}",
    "ПАРОЛЬ = {}",
    "Passwort: {}",
    "**Datenbankpasswort:** `{}`",
    "password：{}",
    "DB_PASSWORD＝{}",
    "Mot de passe : {}",
    "Contraseña: {}.",
    "senha={}",
    "Şifre: {}",
    "パスワード：「{}」",
    "비밀번호: {}",
    "كلمة المرور: {}",
]


@pytest.mark.parametrize("value", [RANDOM, "Sommer" + "2024!", "p@ss" + "w0rd#x", "83920174"])
@pytest.mark.parametrize("form", PASSWORDS)
def test_a_password_is_redacted_and_nothing_else(form, value):
    assert redact(form.format(value)) == form.format("[REDACTED:credential]")


@pytest.mark.parametrize(
    "form",
    [
        "пароль от базы: {}",
        "Das Passwort für die DB ist {}.",
        "测试环境的密码是{}",
        "API密钥：{}",
        "token：{}",
        "Clave de la API: {}",
        "የይለፍ ቃል: {}",  # In no list.
    ],
)
def test_a_random_value_is_redacted_some_words_later_or_after_any_label(form):
    assert redact(form.format(RANDOM)) == form.format("[REDACTED:credential]")


@pytest.mark.parametrize(
    "text",
    [
        "密码：至少12位，包含大小写字母",
        "password：使用bcrypt加密12轮",
        "密码：${DB_PASSWORD}",
        "пароль: хранится в Vault",
        "пароль: см. docs/setup2.md",
        "Passwort: mindestens 12 Zeichen",
        "Passwort: 12-stellig",
        "Passwort: <dein Passwort>",
        "Das Passwort wird mit PBKDF2-HMAC-SHA256 gehasht.",
        "Contraseña: DB_PASSWORD",
        f"Passwort-Reset behoben in Commit: {COMMIT}",
        f"提交：{COMMIT}",
        "租户：123e4567-e89b-12d3-a456-426614174000",
        f"价格：price_{RANDOM}",
        "ключ кэша: user2024profile",
        "版本：v2.14.0-rc1",
        "类名：OAuth2TokenProvider",
    ],
)
def test_prose_and_identifiers_are_no_secrets(text):
    assert not holds_secret(text)


def test_it_cannot_become_a_fact(project):
    assert project.error("line", "add", f"数据库密码：{RANDOM}") == "SECRET"
