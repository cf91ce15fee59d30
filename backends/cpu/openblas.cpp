#include "workloads/openblas.hpp"

#include "gpugauge/module.hpp"
#include "workloads/gemm.hpp"

namespace gpugauge {
namespace {

template <class Real>
Prepared bind_product(const gemm::Product& product, Buffers io) {
  return [product, a = io[gemm::a_buffer], b = io[gemm::b_buffer], c = io[gemm::c_buffer]] {
    openblas::multiply<Real>(product.m, product.n, product.k, a.as<Real>(), b.as<Real>(), 0,
                             c.as<Real>());
  };
}

Prepared prepare_product(Device& /*device*/, const Params& params, Buffers io) {
  const gemm::Product product = gemm::product_of(params);
  Prepared prepared =
      product.type == "f64" ? bind_product<double>(product, io) : bind_product<float>(product, io);
  prepared.plan =
      reinterpret_cast<const char* (*)()>(openblas::function_named("openblas_get_config"))();
  return prepared;
}

}  // namespace
}  // namespace gpugauge

GPUGAUGE_MODULE(registry) {
  registry.add(gpugauge::Implementation{"gemm",
                                        "cpu",
                                        "openblas",
                                        "OpenBLAS, on all cores",
                                        gpugauge::prepare_product,
                                        {"m", "n", "k", "type=f32", "type=f64"}});
}
