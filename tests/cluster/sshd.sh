# shellcheck shell=bash disable=SC2154
# The SSH servers, on ports +0 to +18. `cluster` sets $cluster, $port and $user.
#
#   lab, gateway       a key, or a certificate signed by etc/authority
#   others             the same, for the tests of other schedulers, whose logins no test counts
#   one-session        the same, with one session for each login
#   otp, otp-gateway   the password, then a one-time code
#   password           the password
#   key-and-code       a key, then a one-time code
#   push               the password, then a menu; only if CLUSTER_PUSH_MODULE names the built module
#   kerberos           a ticket; only if a KDC is installed

print_next_code() {
    local seed last
    read -r _ _ _ seed last _ <etc/users.oath
    oathtool --hotp --counter=$((${last:--1} + 1)) "$seed"
}

# start_sshd NAME SETTING...
start_sshd() {
    local name=$1 wrapper=()
    if [ -f "etc/pam.d/sshd-$name" ]; then
        set -- "$@" "UsePAM yes"
        [ $EUID = 0 ] || wrapper=(env LD_PRELOAD=libpam_wrapper.so PAM_WRAPPER=1 PAM_WRAPPER_SERVICE_DIR="$cluster/etc/pam.d")
    fi
    # The first value of a setting takes precedence.
    printf '%s\n' "${@:2}" "ListenAddress 127.0.0.1:$ssh_port" "HostKey $cluster/etc/host_key" "HostKey $cluster/etc/host_key_ecdsa" \
        "HostCertificate $cluster/etc/host_key-cert.pub" "TrustedUserCAKeys $cluster/etc/authority.pub" "PidFile none" \
        "AllowUsers $user" "AuthorizedKeysFile $cluster/etc/authorized_keys" "StrictModes no" "UsePAM no" "LogLevel VERBOSE" \
        "Subsystem sftp /usr/lib/openssh/sftp-server" \
        "PasswordAuthentication no" "KbdInteractiveAuthentication no" "AllowTcpForwarding no" "PermitOpen 127.0.0.1:*" \
        "MaxStartups 100" ${CLUSTER_KEY_EXCHANGE:+"KexAlgorithms $CLUSTER_KEY_EXCHANGE"} "SetEnv SLURM_CONF=$SLURM_CONF HOME=$cluster/home LANG=C.UTF-8 OMPI_CXX=$cluster/compiler/cached-c++ $mpi_settings" >"etc/sshd-$name.conf"
    # sshd derives its PAM service name from its program name.
    ln -s /usr/sbin/sshd "etc/sshd-$name"
    start_daemon "sshd-$name" "${wrapper[@]}" "$cluster/etc/sshd-$name" -D -e -f "$cluster/etc/sshd-$name.conf"
    echo "[127.0.0.1]:$ssh_port $(cut -d' ' -f1,2 etc/host_key.pub)" >>known_hosts
    printf 'Host %s\n  Port %s\n' "$name" "$ssh_port" >>ssh_config
    echo "port.$name=$ssh_port" >>properties
    ssh_port=$((ssh_port + 1))
}

# write_pam_service NAME MODULE...
write_pam_service() {
    {
        printf 'auth requisite %s\n' "${@:2}"
        printf '%s required pam_permit.so\n' auth account session
    } >"etc/pam.d/sshd-$1"
}

start_interactive_auth_servers() {
    local password interactive_settings=("KbdInteractiveAuthentication yes" "AuthenticationMethods keyboard-interactive")
    local password_module="pam_exec.so quiet expose_authtok $cluster/etc/check_password"
    local code_module="pam_oath.so usersfile=$cluster/etc/users.oath window=5 digits=6"
    password=$(generate_hex 8)
    (umask 077 && echo "HOTP $user - $(generate_hex 20)" >etc/users.oath)
    echo "password=$password" >>properties
    cat >etc/check_password <<END
#!/bin/sh
echo attempt >>$cluster/log/passwords
[ "\$(tr -d '\\000')" = $password ]
END
    chmod 700 etc/check_password
    write_pam_service otp "$password_module" "$code_module"
    write_pam_service otp-gateway "$password_module" "$code_module"
    write_pam_service password "$password_module"
    write_pam_service key-and-code "$code_module"
    start_sshd otp "${interactive_settings[@]}"
    start_sshd otp-gateway "${interactive_settings[@]}" "AllowTcpForwarding local"
    start_sshd password "PasswordAuthentication yes" "AuthenticationMethods password"
    start_sshd key-and-code "KbdInteractiveAuthentication yes" "AuthenticationMethods publickey,keyboard-interactive"
    if [ -n "${CLUSTER_PUSH_MODULE:-}" ]; then
        write_pam_service push "$password_module" "$CLUSTER_PUSH_MODULE $cluster/push-seconds"
        start_sshd push "${interactive_settings[@]}"
    fi
}

start_ssh_servers() {
    local key ssh_port=$port
    chmod 600 properties
    for key in etc/host_key etc/authority key; do
        ssh-keygen -q -t ed25519 -N '' -C lab -f "$key"
    done
    ssh-keygen -q -t ecdsa -N '' -C lab -f etc/host_key_ecdsa
    ssh-keygen -q -s etc/authority -h -I lab -n 127.0.0.1 etc/host_key.pub
    cp key.pub etc/authorized_keys
    start_sshd lab
    start_sshd others
    start_sshd one-session "MaxSessions 1"
    start_sshd gateway "AllowTcpForwarding local"
    [ ! -f etc/host.keytab ] || start_sshd kerberos "GSSAPIAuthentication yes" "GSSAPIStrictAcceptorCheck no" \
        "AuthenticationMethods gssapi-with-mic"
    if [ $EUID = 0 ] || compgen -G '/usr/lib/*/libpam_wrapper.so' >/dev/null; then
        start_interactive_auth_servers
    fi
    printf '%s\n' "Host *" "  HostName 127.0.0.1" "  User $user" "  IdentityFile $cluster/key" "  IdentitiesOnly yes" \
        "  UserKnownHostsFile $cluster/known_hosts" >>ssh_config
    while [ $((--ssh_port)) -ge "$port" ]; do
        wait_until "sshd on port $ssh_port" is_listening $ssh_port
    done
}
