; The index holds conversation text, so it goes with the programs even if the user keeps the settings.
!macro NSIS_HOOK_POSTUNINSTALL
  ${If} $UpdateMode <> 1
    RMDir /r "$LOCALAPPDATA\${BUNDLEID}\cache"
    RMDir /r "$LOCALAPPDATA\${BUNDLEID}\log"
    DeleteRegKey HKCU "Software\Classes\AppUserModelId\${BUNDLEID}"
    DeleteRegKey HKCU "Software\Classes\AppUserModelId\${BUNDLEID}.demo"

    ; 0.1.0 kept its index here, in a folder with a name of 24 characters for each home.
    FindFirst $0 $1 "$LOCALAPPDATA\moorage\*"
    ${DoWhile} $1 != ""
      StrLen $2 $1
      ${If} $2 = 24
      ${AndIf} ${FileExists} "$LOCALAPPDATA\moorage\$1\write.lock"
        RMDir /r "$LOCALAPPDATA\moorage\$1"
      ${EndIf}
      FindNext $0 $1
    ${Loop}
    FindClose $0
    RMDir "$LOCALAPPDATA\moorage"
  ${EndIf}
!macroend
