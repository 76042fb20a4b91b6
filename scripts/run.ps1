# Installs what is missing, builds Moorage and opens it. Arguments go to the app: try --demo.
$ErrorActionPreference = 'Stop'
$manifest = Join-Path (Split-Path $PSScriptRoot) 'Cargo.toml'
$wasm = 'wasm32-unknown-unknown'

function Invoke-Checked([string] $Program, [string[]] $Arguments) {
    & $Program @Arguments
    if ($LASTEXITCODE -ne 0) { throw "$Program failed with exit code $LASTEXITCODE" }
}

function Install-WithWinget([string] $Name, [string] $Id, [string[]] $Options = @()) {
    if (-not (Get-Command winget -ErrorAction SilentlyContinue)) { throw "Install $Name and try again." }
    Write-Host "==> Installing $Name with winget"
    Invoke-Checked winget (@('install', '--exact', '--id', $Id) + $Options)
}

$vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
if (-not ((Test-Path $vswhere) -and (& $vswhere -products '*' -find 'VC\Tools\MSVC\**\link.exe'))) {
    Install-WithWinget 'the Visual Studio C++ build tools' 'Microsoft.VisualStudio.2022.BuildTools' @(
        '--override', '--passive --wait --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended')
}

$webView = 'Microsoft\EdgeUpdate\Clients\{F3017226-FE2A-4295-8BDF-00C3A9A7E4C5}'
if ((Test-Path "HKLM:\SOFTWARE\WOW6432Node\$webView", "HKCU:\Software\$webView") -notcontains $true) {
    Install-WithWinget 'the WebView2 runtime' 'Microsoft.EdgeWebView2Runtime'
}

$env:Path += ";$env:USERPROFILE\.cargo\bin"
if (-not (Get-Command rustup -ErrorAction SilentlyContinue)) { Install-WithWinget 'Rust' 'Rustlang.Rustup' }

$minimum = (Select-String -LiteralPath $manifest -Pattern '^rust-version = "(.*)"').Matches[0].Groups[1].Value
if (-not ("$(rustc --version)" -match '\d+\.\d+\.\d+') -or [version] $Matches[0] -lt [version] $minimum) {
    Write-Host '==> Installing the current stable Rust with rustup'
    Invoke-Checked rustup @('toolchain', 'install', 'stable')
    $env:RUSTUP_TOOLCHAIN = 'stable'
}
if ((rustup target list --installed) -notcontains $wasm) {
    Write-Host "==> Adding the Rust target $wasm with rustup"
    Invoke-Checked rustup @('target', 'add', $wasm)
}

Write-Host '==> Building Moorage; the first time takes several minutes'
& cargo (@('run', '--release', '--locked', '--manifest-path', $manifest, '--package', 'moorage', '--') + $args)
exit $LASTEXITCODE
