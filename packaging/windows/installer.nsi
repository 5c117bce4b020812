; Packs the Windows bundle into sigcap-setup.exe: makensis -DDIST=FOLDER installer.nsi
; It installs for one user, so it needs no administrator. It deletes only its own files.

Unicode true
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode ; Debian's NSIS has it, and a 64-bit Wine can run nothing else.
!endif
!include MUI2.nsh
!include FileFunc.nsh
!searchparse /file ../../pyproject.toml 'version = "' VERSION '"'

!define APP "$INSTDIR\sigcap-app.exe"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\sigcap"

Name "sigcap ${VERSION}"
BrandingText " "
OutFile "${DIST}/sigcap-setup.exe"
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
InstallDir "$LOCALAPPDATA\Programs\sigcap"
InstallDirRegKey HKCU "${LISTING}" InstallLocation

!define MUI_WELCOMEPAGE_TEXT "This installs sigcap for you alone, in $INSTDIR.$\n$\nAn earlier \
    version is replaced. Studies, backups, calibrations and settings are kept."
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes sigcap. Studies, backups, calibrations and \
    settings are kept."
!define MUI_FINISHPAGE_RUN "${APP}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. Replacing its files could cost a signer's takes.
!macro REQUIRE_CLOSED PROGRAM
    ${DoWhile} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "sigcap is running, or its folder cannot be \
            written. Close sigcap, then try again." /SD IDCANCEL IDCANCEL`
            Abort "Nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro REMOVE_BUNDLE
    !insertmacro REQUIRE_CLOSED "${APP}"
    !insertmacro REQUIRE_CLOSED "$INSTDIR\sigcap.exe"
    ${If} ${FileExists} "$INSTDIR\_internal\sigcap\*.*" ; Other programs have an _internal too.
        RMDir /r "$INSTDIR\_internal"
    ${EndIf}
    Delete "${APP}"
    Delete "$INSTDIR\sigcap.exe"
!macroend

Section
    !insertmacro REMOVE_BUNDLE
    SetOutPath "$INSTDIR"
    AllowSkipFiles off
    File /r "${DIST}/sigcap/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$PROFILE" ; Where the app starts, so that nobody saves a study among its files.
    CreateShortcut "$SMPROGRAMS\sigcap.lnk" "${APP}"
    WriteRegStr HKCU "${CLASSES}\.sigcap" "" sigcap.study
    WriteRegStr HKCU "${CLASSES}\sigcap.study" "" "sigcap study"
    WriteRegStr HKCU "${CLASSES}\sigcap.study\DefaultIcon" "" "${APP}"
    WriteRegStr HKCU "${CLASSES}\sigcap.study\shell\open\command" "" '"${APP}" open "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${LISTING}" DisplayName sigcap
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${APP}"
    WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro REMOVE_BUNDLE
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR" ; Only if it is empty.
    Delete "$SMPROGRAMS\sigcap.lnk"
    DeleteRegKey HKCU "${CLASSES}\.sigcap"
    DeleteRegKey HKCU "${CLASSES}\sigcap.study"
    DeleteRegKey HKCU "${LISTING}"
    ${RefreshShellIcons}
SectionEnd
