# Shared by the remote shell and jobs. All of these files use only ASCII and Windows PowerShell 5.1 features.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
$bdUtf8 = New-Object Text.UTF8Encoding $false

# Expands ~ and $USER, and resolves a relative path against the home directory.
function Resolve-RemotePath($path) {
    $path = $path -creplace '\$USER\b|\$\{USER\}', [Environment]::UserName.Replace('$', '$$')
    $path = $path -replace '^~([\\/]|$)', ''
    [IO.Path]::GetFullPath([IO.Path]::Combine($HOME, $path))
}

function Get-UnixTime { [DateTimeOffset]::UtcNow.ToUnixTimeSeconds() }

# Other processes may be reading or writing the file, which Windows allows only if the share mode permits it.
function Open-SharedFile($path, $mode = 'Open', $access = 'Read') {
    New-Object IO.FileStream $path, $mode, $access, 'ReadWrite, Delete', 1
}

function Read-Text($path) {
    if (-not [IO.File]::Exists($path)) { return '' }
    $reader = New-Object IO.StreamReader (Open-SharedFile $path), $bdUtf8
    try { $reader.ReadToEnd() } finally { $reader.Dispose() }
}

function Add-Text($path, $text) {
    $file = Open-SharedFile $path 'Append' 'Write'
    $bytes = $bdUtf8.GetBytes($text)
    try { $file.Write($bytes, 0, $bytes.Length) } finally { $file.Dispose() }
}

# A program receives one command line, which it splits by the rules of Microsoft's C runtime.
function ConvertTo-CommandLine($command) {
    @($command | ForEach-Object {
        if ($_ -ne '' -and $_ -notmatch '[\s"]') { $_ } else { '"' + ($_ -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }
    }) -join ' '
}

function Find-Program($name) {
    $commands = Get-Command -CommandType Application -ErrorAction SilentlyContinue -Name ([Management.Automation.WildcardPattern]::Escape($name))
    if ($commands) { @($commands)[0].Path }
}

# Provides no input, so that a prompt fails instead of blocking. Returns nothing if the program is not found.
function Start-Program([string[]]$command) {
    $path = Find-Program $command[0]
    if (-not $path) { return }
    $startInfo = New-Object Diagnostics.ProcessStartInfo $path, (ConvertTo-CommandLine @($command | Select-Object -Skip 1))
    $startInfo.UseShellExecute = $false
    $startInfo.RedirectStandardInput = $startInfo.RedirectStandardOutput = $startInfo.RedirectStandardError = $true
    $startInfo.WorkingDirectory = $PWD.ProviderPath
    $process = [Diagnostics.Process]::Start($startInfo)
    $process.StandardInput.Close()
    $process
}
