; MCP clients keep vestibule.exe running, so it cannot be overwritten or deleted. It can be moved.
!macro MOVE_COMMAND_LINE_ASIDE
  ; The owner can still cancel at this question, so it comes first.
  !insertmacro CheckIfAppIsRunning "$INSTDIR\${MAINBINARYNAME}.exe" "${PRODUCTNAME}"
  Delete "$INSTDIR\vestibule.exe.*.old"
  Push $0
  System::Call "kernel32::GetTickCount() i .r0"
  Rename "$INSTDIR\vestibule.exe" "$INSTDIR\vestibule.exe.$0.old"
  Delete "$INSTDIR\vestibule.exe.$0.old"
  Pop $0
!macroend

!macro NSIS_HOOK_PREINSTALL
  !insertmacro MOVE_COMMAND_LINE_ASIDE
!macroend

!macro NSIS_HOOK_PREUNINSTALL
  !insertmacro MOVE_COMMAND_LINE_ASIDE
!macroend
