/* pipe.exe NAME sends its input to a named pipe, then prints what comes back. It exits with 1 if nobody listens. */
#include <windows.h>

static void copy(HANDLE from, HANDLE to) {
    static char bytes[65536];
    DWORD count, written;
    while (ReadFile(from, bytes, sizeof bytes, &count, NULL) && count > 0) WriteFile(to, bytes, count, &written, NULL);
}

int main(int count, char **words) {
    if (count != 2) return 2;
    HANDLE pipe;
    do pipe = CreateFileA(words[1], GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    while (pipe == INVALID_HANDLE_VALUE && GetLastError() != ERROR_FILE_NOT_FOUND && WaitNamedPipeA(words[1], 60000));
    if (pipe == INVALID_HANDLE_VALUE) return 1;
    copy(GetStdHandle(STD_INPUT_HANDLE), pipe);
    copy(pipe, GetStdHandle(STD_OUTPUT_HANDLE));
    return 0;
}
