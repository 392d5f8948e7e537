# Runs a job on a Windows node, and keeps the same record, journal and logs as the Unix scripts do.
# The job's own script has put its settings in $bd.

function Join-JobPath($name) { [IO.Path]::Combine($bd.Folder, $name) }
function Write-Record($text) { Add-Text (Join-JobPath '.batchdeck/record') "$(Get-UnixTime) $text`n" }

# Nodes can append to one file only under a lock.
function Write-Journal($task, $change, $details) {
    for ($attemptCount = 0; -not $lock; $attemptCount++) {
        try { $lock = [IO.File]::Open((Join-JobPath '.batchdeck/lock'), 'OpenOrCreate', 'ReadWrite', 'None') }
        catch { if ($attemptCount -gt 3000) { throw }; Start-Sleep -Milliseconds 20 }
    }
    try { Add-Text (Join-JobPath '.batchdeck/journal') "$(Get-UnixTime) $task 1 $change $([Environment]::MachineName) $details`n" }
    finally { $lock.Dispose() }
}

function Set-Variables($assignments) {
    foreach ($assignment in $assignments) {
        $name, $value = $assignment -split '=', 2
        [Environment]::SetEnvironmentVariable($name, $value)
    }
}

# Returns an error message if the set-up fails.
function Initialize-Job {
    try {
        Set-Variables "BATCHDECK_JOB=$($bd.Job)", "BATCHDECK_FOLDER=$($bd.Folder)", 'BATCHDECK_TASK=1', "BATCHDECK_WORKERS=$($bd.Ranks)"
        Set-Location -LiteralPath $(if ($bd.Workdir) { Resolve-RemotePath $bd.Workdir } else { $bd.Folder })
        $env:PATH = (@($bd.Paths | ForEach-Object { Resolve-RemotePath $_ }) + $bd.Folder + $env:PATH) -join [IO.Path]::PathSeparator
        if ($null -eq $env:PYTHONUNBUFFERED) { $env:PYTHONUNBUFFERED = '1' }
        Set-Variables $bd.Variables
        $global:LASTEXITCODE = 0
        if ($bd.Setup) { Add-Text (Join-JobPath 'stdout.log') (Invoke-Expression $bd.Setup | Out-String) }
        if ($LASTEXITCODE -ne 0) { throw "A program of the set-up exited with code $LASTEXITCODE" }
    } catch { "$_`n" }
}

function Stop-ProcessTree($process) {
    if ($PSVersionTable.PSVersion.Major -ge 7) { $process.Kill($true) } else { (Start-Program 'taskkill', '/T', '/F', '/PID', $process.Id).WaitForExit() }
}

# Runs one attempt. Returns its exit code, and whether it timed out.
function Invoke-Attempt($command, $output, $errors, $timeout) {
    # cmd interprets a batch file's arguments, and Batchdeck detects a batch file only by its extension.
    if ($command[0] -notmatch '\.(bat|cmd)$' -and (Find-Program $command[0]) -match '\.(bat|cmd)$') {
        Add-Text $errors "$($command[0]) is a batch file; name it with its extension`n"
        return 126, $false
    }
    try { $process = Start-Program $command } catch { Add-Text $errors "$_`n"; return 126, $false }
    if (-not $process) { Add-Text $errors "$($command[0]) was not found`n"; return 127, $false }
    $outputStream = if ($bd.KeepsOutput) { Open-SharedFile $output 'Append' 'Write' } else { [IO.Stream]::Null }
    $files = $outputStream, (Open-SharedFile $errors 'Append' 'Write')
    $copies = $process.StandardOutput.BaseStream.CopyToAsync($files[0]), $process.StandardError.BaseStream.CopyToAsync($files[1])
    $isTimedOut = -not $process.WaitForExit($(if ($timeout -gt 0) { [Math]::Min([double]$timeout * 1000, [int]::MaxValue) } else { -1 }))
    if ($isTimedOut) { Stop-ProcessTree $process }
    # Child processes that are still running may keep its pipes open.
    $null = [Threading.Tasks.Task]::WaitAll($copies, 10000)
    $files | ForEach-Object { $_.Dispose() }
    $(if ($isTimedOut) { 124 } else { $process.ExitCode }), $isTimedOut
}

function Invoke-Task($task, $command, $retries, $timeout) {
    $env:BATCHDECK_TASK = $task
    $log = Join-JobPath "task-output/$task"
    $startTime = Get-UnixTime
    Write-Journal $task 'queued running'
    $attemptCount = 0
    do {
        [IO.File]::WriteAllText("$log.out", '')
        $code, $isTimedOut = Invoke-Attempt $command "$log.out" "$log.err" $timeout
    } while ($attemptCount++ -lt $retries -and $code -ne 0)
    Write-Journal $task "running $(if ($code -eq 0) { 'finished' } else { 'failed' })" "$((Get-UnixTime) - $startTime) $code $attemptCount $(if ($isTimedOut) { 'timeout' } else { 'exit' })"
    $code
}

function Invoke-Element([int]$element) {
    $setupError = Initialize-Job
    $result = $lineIndex = 0
    foreach ($line in [IO.File]::ReadLines((Join-JobPath '.batchdeck/commands'))) {
        if ($lineIndex++ % $bd.Elements -ne [Math]::Max($element, 1) - 1) { continue }
        $task, $variables, $command = $line.Split(' ')
        if ($setupError) {
            Add-Text (Join-JobPath "task-output/$task.err") $setupError
            Write-Journal $task 'queued failed' '0 1 0 setup'
        }
        Set-Variables (Expand-Arguments $variables)
        if ($setupError -or (Invoke-Task $task @(Expand-Arguments $command) $bd.Retries $bd.Timeout) -ne 0) { $result = 1 }
    }
    $result
}

function Expand-Arguments($packed) { $bdUtf8.GetString([Convert]::FromBase64String($packed)).Split([char]0) }

# mpiexec forwards no environment variables, so each rank initializes itself.
function Invoke-Rank {
    $rank = [int]@($env:PMI_RANK, $env:OMPI_COMM_WORLD_RANK, 0 -ne $null)[0]
    $setupError = Initialize-Job
    if ($setupError) { Add-Text (Join-JobPath "task-output/$($rank + 1).err") $setupError; return 1 }
    Invoke-Task ($rank + 1) $bd.Command 0 0
}

function Invoke-SingleJob {
    $output, $errors = (Join-JobPath 'stdout.log'), (Join-JobPath 'stderr.log')
    $command = $bd.Command
    if ($bd.Kind -eq 'parallel') {
        $command = $bd.Launcher + @('powershell', '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-File', (Join-JobPath '.batchdeck/job.ps1'), 'rank')
    }
    Write-Record "start $($bd.Id) $([Environment]::MachineName)"
    $code = 1
    $setupError = Initialize-Job
    if ($setupError) { Add-Text $errors $setupError }
    for ($attemptCount = 0; -not $setupError -and $code -ne 0 -and $attemptCount -le $bd.Retries; $attemptCount++) {
        Write-Record "$(if ($attemptCount -eq 0) { 'run' } else { "retry $code" }) $((New-Object IO.FileInfo $output).Length)"
        $code, $isTimedOut = Invoke-Attempt $command $output $errors $bd.Timeout
        if ($isTimedOut) { Write-Record "timeout $($bd.Timeout)" }
    }
    Write-Record "exit $code"
    $code
}

# $elementOrRank is an element number, "rank" or empty. Returns the exit code.
function Invoke-Job($elementOrRank) {
    if ($bd.Kind -ne 'batch') { $null = [IO.Directory]::CreateDirectory((Join-JobPath 'task-output')) }
    if ($bd.Kind -eq 'tasks') { Invoke-Element $elementOrRank } elseif ($elementOrRank -eq 'rank') { Invoke-Rank } else { Invoke-SingleJob }
}
