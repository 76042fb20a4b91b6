fn main() {
    // Otherwise it would not start on a Windows without the Visual C++ redistributable. Elsewhere this does nothing.
    static_vcruntime::metabuild();
}
