#pragma once

// The few functions of Windows that weft calls. They are declared here, with the types that <windows.h> gives
// them, because that header would leave macros such as `min`, `near` and `ERROR` in the user's program.

#if defined(_WIN32)

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
struct _SECURITY_ATTRIBUTES;
struct HINSTANCE__;

namespace weft::inline v1::detail::windows {

using Dword = unsigned long;
#if defined(_WIN64)
using Size = unsigned long long;
using Procedure = long long(__stdcall*)();
#else
using Size = unsigned long;
using Procedure = int(__stdcall*)();
#endif

extern "C" {
__declspec(dllimport) int __stdcall CloseHandle(void* handle);
__declspec(dllimport) Dword __stdcall GetLastError();
__declspec(dllimport) void* __stdcall CreateFileMappingW(void* file, _SECURITY_ATTRIBUTES* security,
                                                         Dword protection, Dword size_high, Dword size_low,
                                                         const wchar_t* name);
__declspec(dllimport) void* __stdcall MapViewOfFile(void* mapping, Dword access, Dword offset_high,
                                                    Dword offset_low, Size bytes);
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void* view);
__declspec(dllimport) void* __stdcall CreateMutexW(_SECURITY_ATTRIBUTES* security, int owned,
                                                   const wchar_t* name);
__declspec(dllimport) Dword __stdcall WaitForSingleObject(void* handle, Dword milliseconds);
__declspec(dllimport) int __stdcall ReleaseMutex(void* mutex);
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryW(const wchar_t* name);
__declspec(dllimport) Procedure __stdcall GetProcAddress(HINSTANCE__* library, const char* name);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

}  // namespace weft::inline v1::detail::windows

#endif
