# Job directories on Windows. The scripts of the same names in resources/shell document arguments and output.

function Join-Name($directory, $name) { [IO.Path]::Combine($directory, $name) }
function Get-Token($directory) { $directory.Substring($directory.LastIndexOf('-') + 1) }
# Batchdeck's paths use forward slashes, which Windows also accepts.
function Format-Path($path) { $path.Replace('\', '/') }

# Lists the files below $directory recursively, as "TIME SIZE NAME". Follows no link.
function Get-Entries($directory, $prefix = '', $depth = [int]::MaxValue, $skipped = '\A\z') {
    foreach ($entry in (New-Object IO.DirectoryInfo $directory).GetFileSystemInfos()) {
        if (($entry.Attributes -band [IO.FileAttributes]::ReparsePoint) -or $entry.Name -match $skipped) { continue }
        if ($entry -isnot [IO.DirectoryInfo]) {
            "$(([DateTimeOffset]$entry.LastWriteTimeUtc).ToUnixTimeMilliseconds()) $($entry.Length) $prefix$($entry.Name)"
        } elseif ($depth -gt 1) {
            Get-Entries $entry.FullName "$prefix$($entry.Name)/" ($depth - 1) $skipped
        }
    }
}

filter Get-Name { ($_ -split ' ', 3)[2] }

# A control directory is .batchdeck, or in format 1 the job's directory itself.
function Get-JobDirectory($controlDirectory) { $controlDirectory -replace '[\\/]\.batchdeck$', '' }
function Read-List($path) { (Read-Text $path).Split([char[]]"`n`0") -ne '' }

function Select-Unlisted($entries, $list) {
    $listed = New-Object 'Collections.Generic.HashSet[string]' (, [string[]]@($list))
    $entries | Where-Object { -not $listed.Contains($_) }
}

function Get-AttachedEntries($controlDirectory) {
    Read-List (Join-Name $controlDirectory $(if ($controlDirectory -eq (Get-JobDirectory $controlDirectory)) { '.inputs' } else { 'attached' }))
}

function Get-Results($controlDirectory) {
    $directory = Get-JobDirectory $controlDirectory
    $internalNames = '.batchdeck', 'scheduler.log'
    if ($directory -eq $controlDirectory) { $internalNames += 'job.json', 'job.ps1', 'receipt', 'record', '.inputs', '.fetching', '.fetched' }
    Select-Unlisted (Get-Entries $directory) (Get-AttachedEntries $controlDirectory) | Where-Object {
        $_ -notmatch '^\d+ 0 (std(out|err)\.log|task-output/.*\.(out|err))$' -and ($_ | Get-Name).Split('/')[0] -notin $internalNames
    }
}

function Remove-Directory($directory) {
    if (-not [IO.Directory]::Exists($directory)) { return }
    Get-Entries $directory | Get-Name | ForEach-Object { [IO.File]::SetAttributes((Join-Name $directory $_), 'Normal') }
    [IO.Directory]::Delete($directory, $true)
}

# Renaming fails if the target directory exists, whereas creating it would not.
function Move-DirectoryIfAbsent($from, $directory) {
    try { [IO.Directory]::Move($from, $directory) } catch { Remove-Directory $from; throw }
}

function New-Directory($directory) { [IO.Directory]::CreateDirectory($directory).FullName }

function Copy-EarlierFiles($earlierDirectory, $stagingDirectory, $names) {
    foreach ($name in $names) {
        $path = Join-Name $stagingDirectory $name
        if ([IO.File]::Exists($path) -or -not [IO.File]::Exists((Join-Name $earlierDirectory $name))) { continue }
        $null = New-Directory ([IO.Path]::GetDirectoryName($path))
        [IO.File]::Copy((Join-Name $earlierDirectory $name), $path)
    }
}

function bd_stage($storage, $token, $earlierControlDirectory) {
    $stagingDirectory = New-Directory (Join-Name $storage ".sending-$token")
    $controlDirectory = Join-Name $stagingDirectory '.batchdeck'
    $earlierDirectory = Get-JobDirectory $earlierControlDirectory
    try {
        Receive-Archive $stagingDirectory
        if (-not [IO.File]::Exists((Join-Name $controlDirectory 'manifest'))) { throw 'The archive broke off' }
        $restored = @((Read-List (Join-Name $controlDirectory 'restore')) -replace '^\S+ ', '')
        if ($restored) {
            $changed = Select-Unlisted (Get-AttachedEntries $earlierControlDirectory) (Get-Entries $earlierDirectory) | Get-Name
            $changedAttachments = @($restored | Where-Object { $_ -in $changed })
            if ($changedAttachments) { Send-Text ($changedAttachments -join "`0"); throw 'An attached file was changed' }
            Copy-EarlierFiles $earlierDirectory $stagingDirectory $restored
        }
        Add-Text (Join-Name $controlDirectory 'attached') (@(Get-Entries $stagingDirectory -skipped '^\.batchdeck$') -join "`0")
        $rerunTasks = New-Object 'Collections.Generic.HashSet[string]' (, [string[]]@(Read-List (Join-Name $controlDirectory 'todo')))
        if ($rerunTasks.Count -eq 0) { return }
        $results = @(Get-Results $earlierControlDirectory | Get-Name | Where-Object {
            if ($_ -match '^task-output/(\d+)\.') { -not $rerunTasks.Contains($Matches[1]) -and [int]$Matches[1] -le [int]$bdVariables.LAST_TASK }
            else { $_ -notmatch '^std(out|err)\.log$|(^|/)__pycache__/' }
        })
        $unchanged = New-Object 'Collections.Generic.HashSet[string]' (, [string[]]@(Read-List (Join-Name $controlDirectory 'unchanged')))
        $results | Where-Object { $unchanged.Contains($_) } | ForEach-Object { [IO.File]::Delete((Join-Name $stagingDirectory $_)) }
        Copy-EarlierFiles $earlierDirectory $stagingDirectory $results
    } catch { Remove-Directory $stagingDirectory; throw }
}

function bd_submit($directory, $function) {
    $stagingDirectory = New-Directory (Join-Name ([IO.Path]::GetDirectoryName($directory)) ".sending-$(Get-Token $directory)")
    $controlDirectory = New-Directory (Join-Name $stagingDirectory '.batchdeck')
    $description, $script = $bdInput -split "`n", 2
    Add-Text (Join-Name $controlDirectory 'job.json') "$description`n"
    # Windows PowerShell reads a script as UTF-8 only if it has a byte order mark.
    Add-Text (Join-Name $controlDirectory 'job.ps1') "$([char]0xFEFF)$script"
    foreach ($name in '.batchdeck/record', 'stdout.log', 'stderr.log') { Add-Text (Join-Name $stagingDirectory $name) '' }
    Move-DirectoryIfAbsent $stagingDirectory $directory
    # From here on, a failure does not show that nothing was submitted.
    try { $reply = & "bd_$function" $directory @args } catch { $reply = @{Status = 124; Output = "$_" } }
    $receipt = "$($reply.Status)`n$("$($reply.Output)$($reply.Errors)".Trim())`nend of receipt`n"
    try { Add-Text (Join-Name $directory '.batchdeck/receipt') $receipt } catch { Send-Text "$_`n" $bdErrors }
    Send-Text "$(Format-Path $directory)`n$receipt"
}

function bd_withdraw {
    foreach ($controlDirectory in $args) {
        $directory = Get-JobDirectory $controlDirectory
        if ([IO.Directory]::Exists($directory)) { continue }
        $temporaryDirectory = "$directory.$PID"
        Add-Text (Join-Name (New-Directory ($temporaryDirectory + $controlDirectory.Substring($directory.Length))) 'receipt') "withdrawn`nend of receipt`n"
        try { Move-DirectoryIfAbsent $temporaryDirectory $directory } catch { continue }
    }
}

function bd_records {
    foreach ($controlDirectory in $args) {
        Send-Text "folder $(Format-Path (Get-JobDirectory $controlDirectory))`n"
        foreach ($name in 'receipt', 'record') {
            # One unreadable file must not hide the other jobs' records.
            try { $text = Read-Text (Join-Name $controlDirectory $name) } catch { continue }
            Send-Text ($text.Substring(0, $text.LastIndexOf("`n") + 1) -replace '(?m)^(?=.|\n)', "$name ")
        }
    }
}

function bd_describe {
    $storages = @($args[0..([Array]::IndexOf($args, '--') - 1)] | ForEach-Object { $_.TrimEnd('\', '/') })
    foreach ($directory in $args | Where-Object { [IO.Path]::GetDirectoryName($_) -in $storages }) {
        $controlDirectory = Join-Name $directory '.batchdeck'
        if (-not [IO.File]::Exists((Join-Name $controlDirectory 'job.json'))) { $controlDirectory = $directory }
        $description = Read-Text (Join-Name $controlDirectory 'job.json')
        if ($description) { Send-Text "$(Format-Path $directory)`0$description`0$(Read-Text (Join-Name $controlDirectory 'job.ps1'))`0" }
    }
}

function bd_resolve_paths { foreach ($path in $args) { Send-Text "$(Format-Path $path)`0" } }
function bd_used_paths { bd_resolve_paths @args }

function bd_recent_folders($storage, [int]$minutes) {
    if (-not [IO.Directory]::Exists($storage)) { return }
    foreach ($directory in (New-Object IO.DirectoryInfo $storage).GetDirectories('job*')) {
        if ($directory.Name -match '^job[1-9]\d*-\w{12}$' -and $directory.LastWriteTimeUtc -gt [DateTime]::UtcNow.AddMinutes(-$minutes)) {
            Send-Text "$(Format-Path $directory.FullName)`n"
        }
    }
}

function bd_destroy {
    foreach ($directory in $args -match '[\\/]job[1-9]\d*-\w{12}$') {
        # An inaccessible directory does not count as deleted.
        try {
            Remove-Directory $directory
            if (-not [IO.Directory]::GetDirectories([IO.Path]::GetDirectoryName($directory), [IO.Path]::GetFileName($directory))) {
                Send-Text "gone $(Get-Token $directory)`n"
            }
        } catch { Send-Text "$_`n" $bdErrors }
    }
}

function bd_remove_tests($storage) {
    foreach ($directory in $args -match '[\\/]job0-\w{12}$') { Remove-Directory $directory }
    if ($storage -and -not [IO.Directory]::GetFileSystemEntries($storage)) { [IO.Directory]::Delete($storage) }
}

function bd_check_storage($storage, $name) {
    $createdMarker = if (-not [IO.Directory]::Exists($storage)) { 'made' }
    Add-Text (Join-Name (New-Directory (Join-Name $storage $name)) 'file') 'test'
    Remove-Directory (Join-Name $storage $name)
    Send-Text "$storage`n0`n$createdMarker`n"
}

function Get-WrittenEntries($directory) {
    $intervals = @($bdVariables.INTERVALS.Split(' ') -ne '')
    Get-Entries $directory -skipped '^job\d+-[a-z][a-z0-9]{11}$|^(AppData|\.batchdeck|__pycache__)$' | Where-Object {
        $time = [long]$_.Split(' ')[0] / 1000
        $intervals | Where-Object { $from, $to = [long[]]$_.Split(':'); $time -gt $from -and $time -le $to }
    }
}

function bd_results($action, $location, $path, $fetchId) {
    $directory = Get-JobDirectory $path
    $results = @(if ($location -eq 'job') { Get-Results $path } else { Get-WrittenEntries $directory })
    if ($action -eq 'list') { return $results | Select-Object -First 50000 | ForEach-Object { Send-Text "$_`0" } }
    if ($location -eq 'job') {
        # A full disk must not keep the results from being fetched.
        try { Add-Text (Join-Name (New-Directory (Join-Name $directory '.batchdeck')) "fetching.$fetchId") ($results -join "`0") }
        catch { Send-Text "$_`n" $bdErrors }
    }
    Send-Archive $directory ($results | Get-Name)
}

function bd_mark_fetched($directory, $fetchId) {
    $list = Join-Name $directory ".batchdeck/fetching.$fetchId"
    [IO.File]::Copy($list, (Join-Name $directory '.batchdeck/fetched'), $true)
    [IO.File]::Delete($list)
}

function bd_measure {
    foreach ($controlDirectory in $args) {
        $directory = Get-JobDirectory $controlDirectory
        if (-not [IO.Directory]::Exists($directory)) { continue }
        # If listing fails, assume that there are unfetched results.
        try {
            $bytes = (Get-Entries $directory | ForEach-Object { [long]$_.Split(' ')[1] } | Measure-Object -Sum).Sum
            $fetched = @(Read-List (Join-Name $directory '.batchdeck/fetched'))
            if ($directory -eq $controlDirectory) { $fetched += @(Read-List (Join-Name $directory '.fetched')) }
            $hasUnfetched = [int](@(Select-Unlisted (Get-Results $controlDirectory) $fetched).Count -gt 0)
        } catch { $bytes, $hasUnfetched = 0, 1 }
        Send-Text "$(Get-Token $directory) $([long]($bytes / 1024)) $hasUnfetched`n"
    }
}

function bd_pack_file($directory, $name) {
    $path = Join-Name $directory $name
    Send-Archive ([IO.Path]::GetDirectoryName($path)) ([IO.Path]::GetFileName($path))
}

function bd_outputs($directory, [long]$kibibytes, $record) {
    $patterns = $args -replace '^\./', ''
    $names = foreach ($entry in Get-Entries $directory '' 2) {
        $null, $size, $name = $entry -split ' ', 3
        if ($name -in $record, '.batchdeck/inputs') { $name }
        elseif ($size -eq '0' -or -not ($patterns | Where-Object { $name -like $_ })) { continue }
        elseif ([long]$size -gt $kibibytes * 1024) { Send-Text "large $name`n" $bdErrors }
        else { $name }
    }
    Send-Archive $directory $names
}

function bd_task_logs($directory, $kind, [int]$first) {
    $logs = Join-Name $directory 'task-output'
    if (-not [IO.Directory]::Exists($logs)) { return }
    $tasks = [IO.Directory]::GetFiles($logs, "*.$kind") | ForEach-Object { [IO.Path]::GetFileNameWithoutExtension($_) -as [int] }
    foreach ($task in $tasks | Where-Object { $_ -ge $first } | Sort-Object) {
        $file = Open-SharedFile (Join-Name $logs "$task.$kind")
        try { $file.CopyTo($bdOutput) } finally { $file.Dispose() }
    }
}
