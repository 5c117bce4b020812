@echo off
rem Adds this bundle to your Start menu, and has it open .sigcap files.
setlocal
set "APP=%~dp0sigcap-app.exe"
set "CLASSES=HKCU\Software\Classes"
reg add "%CLASSES%\.sigcap" /f /ve /d sigcap.study
reg add "%CLASSES%\sigcap.study" /f /ve /d "sigcap study"
reg add "%CLASSES%\sigcap.study\DefaultIcon" /f /ve /d "%APP%"
reg add "%CLASSES%\sigcap.study\shell\open\command" /f /ve /d "\"%APP%\" open \"%%1\""
powershell -NoProfile -Command "$link = (New-Object -ComObject WScript.Shell).CreateShortcut([Environment]::GetFolderPath('Programs') + '\sigcap.lnk'); $link.TargetPath = $env:APP; $link.Save()"
echo sigcap is in your Start menu. Run this again if you move the folder.
pause
