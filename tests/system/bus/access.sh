#!/usr/bin/env bash
# Credentials and TLS for NATS, accepted and refused.
# shellcheck source=tests/system/bus/lib.sh
source "$(dirname "$0")/lib.sh"

refused='the server refuses the credentials'

test_a_password_is_read_at_each_attempt_and_never_shown_and_a_forbidden_subject_is_named() {
    start_nats 'authorization {users: [{user: me, permissions: {subscribe: other}' \
        "password: 'hunter2 \"\\x'}]}"
    write_key_file password hunter1
    start_origin --nats-user me --nats-password-file password
    # libnats by itself would give up at the second.
    await_lines "$nats_log" "authentication error" 3
    same "$(grep -cF "$refused" daemon.log)" 1
    contains "$(throngctl health)" "cannot connect to NATS at $nats_url: $refused"

    write_key_file password 'hunter2 "\x'
    await_log "connected to NATS at $nats_url"
    await_log 'objects: Permissions Violation for Subscription to "throng.throng.origin"'
    contains "$(throngctl health)" "NATS at $nats_url objects"
    for command in cluster status metrics "config show" "config reload" "events --no-follow"; do
        # shellcheck disable=SC2086
        throngctl $command >>said.log
    done
    chmod o+r password
    fails 1 "chmod o-rw" throngctl config reload
    fails 1 "" grep hunter said.log daemon.log
}

test_a_token_must_be_the_servers_and_a_tls_url_takes_no_plain_server() {
    start_nats 'authorization {token: other}'
    write_key_file token hunter2
    local tls_url=${nats_url/nats/tls}
    start_origin --nats "$tls_url,$nats_url" --nats-token-file token
    await_log "NATS at $tls_url: the server offers no TLS; nor at $nats_url: $refused"
    restart_nats 'authorization {token: hunter2}'
    await_log "connected to NATS at $nats_url"
}

# nkey HEX: those bytes in NATS's form, which is base32 with their CRC-16.
nkey() {
    local crc=0 i bit
    for ((i = 0; i < ${#1}; i += 2)); do
        crc=$((crc ^ 16#${1:i:2} << 8))
        for ((bit = 0; bit < 8; bit++)); do
            crc=$((crc << 1 ^ (crc >> 15) * 0x11021))
        done
    done
    printf '%s%02X%02X' "$1" $((crc & 255)) $((crc >> 8)) | basenc -d --base16 | base32 | tr -d =
}

# make_nkey NAME KIND: an Ed25519 key in NAME.der. Prints its public form.
make_nkey() {
    openssl genpkey -algorithm ed25519 -outform DER -out "$1.der"
    nkey "$2$(openssl pkey -in "$1.der" -pubout -outform DER | tail -c 32 | basenc --base16)"
}

base64url() {
    basenc --base64url -w 0 | tr -d =
}

# jwt SIGNER ISSUER SUBJECT CLAIMS
jwt() {
    printf '%s.%s' "$(printf '{"typ":"JWT","alg":"ed25519-nkey"}' | base64url)" \
        "$(printf '{"iss":"%s","sub":"%s","nats":{"version":2,%s}}' "${@:2}" | base64url)" >signed
    echo "$(<signed).$(openssl pkeyutl -sign -rawin -inkey "$1.der" -in signed | base64url)"
}

# write_credentials JWT KEY
write_credentials() {
    write_key_file me.creds '-----BEGIN NATS USER JWT-----' "$1" '------END NATS USER JWT------' \
        '-----BEGIN USER NKEY SEED-----' "$(nkey "9500$(tail -c 32 "$2.der" | basenc --base16)")" \
        '------END USER NKEY SEED------'
}

test_a_credentials_file_needs_the_seed_of_its_user() {
    local operator account user limits='"subs":-1,"data":-1,"payload":-1' of_account of_user
    operator=$(make_nkey operator 70) account=$(make_nkey account 00) user=$(make_nkey user A0)
    of_account=$(jwt operator "$operator" "$account" \
        "\"type\":\"account\",\"limits\":{$limits,\"conn\":-1}")
    of_user=$(jwt account "$account" "$user" "\"type\":\"user\",$limits")
    start_nats "trusted: $operator" 'resolver: MEMORY' "resolver_preload {$account: '$of_account'}"
    write_credentials "$of_user" account
    start_origin --nats-credentials-file me.creds
    await_log "$refused"
    write_credentials "$of_user" user
    await_log "connected to NATS"
}

# certify NAME ADDRESS: it signs itself.
certify() {
    (umask 077 && openssl req -x509 -newkey ed25519 -nodes -subj "/CN=$1" \
        -addext "subjectAltName=IP:$2" -keyout "$1.key" -out "$1.pem" 2>/dev/null)
}

# serve_tls CERTIFICATE TRUSTED
serve_tls() {
    restart_nats "tls {cert_file: $1.pem, key_file: $1.key, ca_file: $2.pem, verify: true}"
}

test_tls_needs_the_right_certificate_at_both_ends() {
    certify server 127.0.0.1
    certify elsewhere 127.0.0.2
    certify me 127.0.0.1
    cat server.pem elsewhere.pem >trusted.pem
    start_nats
    local flags=(--nats-tls-ca-file trusted.pem --nats-tls-cert-file me.pem)
    fails 1 "key values mismatch" throngd --check --dev --role origin --nats "$nats_url" \
        "${flags[@]}" --nats-tls-key-file server.key

    start_origin "${flags[@]}" --nats-tls-key-file me.key
    await_log "the server offers no TLS"
    serve_tls me me
    await_log "self-signed certificate"
    serve_tls elsewhere me
    await_log "IP address mismatch"
    serve_tls server server
    await_lines "$nats_log" "TLS handshake error"
    fails 1 "" grep "connected to NATS" daemon.log
    serve_tls server me
    await_log "connected to NATS"
}

test_floods_over_tls_are_cut_to_the_caps_and_a_write_that_hangs_is_ended() {
    certify server 127.0.0.1
    start_nats 'tls {cert_file: server.pem, key_file: server.key}'
    timeout "$patience_s" "$THRONG_BUILD_DIR/tests/system/bus/flood" "$nats_url" server.pem "$nats"
}

run_cases "$@"
